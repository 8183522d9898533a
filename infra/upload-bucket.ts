// What a bucket needs so that its uploads reach EventBridge in this stack's account and Region.
import { Aspects, type CfnResource, CustomResource, Duration, Stack, Stage } from 'aws-cdk-lib';
import { type Policy, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { type BucketCheck, UPLOAD_BUCKET_RULE } from '../lib/job/deployment-contract';
import { differ, nameOf } from './buckets';
import { HANDLERS } from './job-function';

/** Empty unless synthesis can tell that the bucket's events would go elsewhere. */
export function uploadBucketProblems(scope: Construct, { env }: IBucket): string[] {
  const stack = Stack.of(scope);
  return (['account', 'region'] as const)
    .filter((key) => differ(env[key], stack[key]))
    .map(
      (key) =>
        `the bucket of its uploads has the ${key} ${env[key]}, and the stack ${stack[key]}. ${UPLOAD_BUCKET_RULE}`,
    );
}

/** Turns the bucket's events on, and leaves its other notifications as they are. */
export function enableEvents(scope: Construct, bucket: IBucket): void {
  bucket.enableEventBridgeNotification();
  // `bucket` may be an import of one that this app creates, whose own notifications would turn ours off.
  Aspects.of(Stage.of(scope) ?? scope).add({
    visit(node) {
      if (node instanceof Bucket && nameOf(node) === nameOf(bucket)) keepOtherNotifications(node);
    },
  });
}

/**
 * For a bucket that it creates, CDK replaces all notifications, whoever added them. This does for one bucket what the
 * feature flag `keepNotificationInImportedBucket` does for a whole app.
 */
function keepOtherNotifications(bucket: Bucket): void {
  const notifications = bucket.node.tryFindChild('Notifications')?.node;
  if (!notifications) return;
  (notifications.findChild('Resource') as CfnResource).addPropertyOverride('Managed', false);
  const mayRead = new PolicyStatement({ actions: ['s3:GetBucketNotification'], resources: [bucket.bucketArn] });
  (notifications.findChild('HandlerPolicy') as Policy).addStatements(mayRead);
}

/** Only a deployment can tell where an imported bucket is. */
export function checkAtDeployment(scope: Construct, id: string, bucket: IBucket): void {
  if (bucket instanceof Bucket) return;
  const stack = Stack.of(scope);
  const checker = (stack.node.tryFindChild(CHECKER_ID) as BucketChecker | undefined) ?? new BucketChecker(stack);
  new CustomResource(scope, id, {
    resourceType: 'Custom::CatenaBucketCheck',
    serviceToken: checker.function.functionArn,
    properties: { BucketName: bucket.bucketName, Region: stack.region } satisfies BucketCheck,
  });
}

const CHECKER_ID = 'CatenaBucketChecker';

class BucketChecker extends Construct {
  readonly function: LambdaFunction;

  constructor(stack: Stack) {
    super(stack, CHECKER_ID);
    const logGroup = new LogGroup(this, 'Logs', { retention: RetentionDays.ONE_MONTH });
    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    logGroup.grantWrite(role);
    role.addToPolicy(new PolicyStatement({ actions: ['s3:ListAllMyBuckets'], resources: ['*'] }));
    this.function = new LambdaFunction(this, 'Default', {
      description: "Checks that the buckets of Catena's upload triggers are in this account and Region",
      code: Code.fromAsset(HANDLERS),
      handler: 'bucket-check.handler',
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      timeout: Duration.minutes(1),
      role,
      logGroup,
    });
  }
}
