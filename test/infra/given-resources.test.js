// What the construct does to the buckets, keys and topics that an app gives it.
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { SnsTopic } from 'aws-cdk-lib/aws-events-targets';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { expect, test } from 'vitest';
import { BatchJob } from '../../dist/cdk.js';
import { jobFile, newStack, propertiesOf, readable } from '../support/synthesis.js';

const stack = newStack();
const owner = new Stack(stack.node.root, 'Owner');
const add = (name, props) => new BatchJob(stack, name, { jobFile: jobFile({ name }), dashboard: false, ...props });

const [dataKey, topicKey] = [new Key(stack, 'DataKey'), new Key(owner, 'TopicKey')];
const guarded = new Topic(owner, 'Guarded', { enforceSSL: true, masterKey: topicKey });
const [targeted, untouched] = [new Topic(stack, 'Targeted'), new Topic(stack, 'Untouched')];
const landing = new Bucket(owner, 'Landing', { eventBridgeEnabled: true });
const unrelated = new Bucket(owner, 'Unrelated', { eventBridgeEnabled: true });

const given = add('Given', { bucket: new Bucket(stack, 'Mine', { encryptionKey: dataKey }), alarmTopic: guarded });
const shaped = add('Shaped', { bucketProps: { encryptionKey: dataKey }, alarmTopic: targeted });
shaped.onFailure('Page', new SnsTopic(targeted));
add('Imported', { bucket: Bucket.fromBucketName(stack, 'Import', landing.bucketName), alarmTopic: untouched });
add('Second', { bucket: given.bucket, alarmTopic: guarded });

const forCloudWatch = ({ Statement }) =>
  Statement.filter(({ Principal }) => Principal.Service === 'cloudwatch.amazonaws.com');
const Condition = { ArnLike: { 'aws:SourceArn': 'arn:aws:cloudwatch:AWS::Region:AWS::AccountId:alarm:*' } };

test("the account's alarms may publish to a topic whose default policy is replaced, before or after the job is added", () => {
  for (const topic of [guarded, targeted]) {
    const { PolicyDocument } = propertiesOf(topic.node.findChild('Policy'));
    expect(forCloudWatch(PolicyDocument)).toMatchObject([{ Effect: 'Allow', Action: 'sns:Publish', Condition }]);
  }
  expect(forCloudWatch(propertiesOf(topicKey).KeyPolicy)).toMatchObject([
    { Effect: 'Allow', Action: ['kms:Decrypt', 'kms:GenerateDataKey*'], Condition },
  ]);
});

test('a topic that has its default policy keeps it', () => {
  const policies = readable(stack, Object.values(Template.fromStack(stack).findResources('AWS::SNS::TopicPolicy')));
  expect(policies.flatMap(({ Properties }) => Properties.Topics)).toEqual(['<Targeted>']);
});

test("setting a job's bucket's notifications removes none that others added, and other buckets are left alone", () => {
  const state = (bucket) => {
    const notifications = bucket.node.findChild('Notifications');
    const { Statement } = propertiesOf(notifications.node.findChild('HandlerPolicy')).PolicyDocument;
    return [propertiesOf(notifications).Managed, Statement.some(({ Action }) => Action === 's3:GetBucketNotification')];
  };
  for (const bucket of [given.bucket, shaped.bucket, landing]) expect(state(bucket)).toEqual([false, true]);
  expect(state(unrelated)).toEqual([true, false]);
});

test("staged rows are encrypted with the key of the job's bucket", () => {
  for (const { workBucket } of [given, shaped]) {
    expect(propertiesOf(workBucket).BucketEncryption.ServerSideEncryptionConfiguration).toMatchObject([
      { ServerSideEncryptionByDefault: { KMSMasterKeyID: '<DataKey>.Arn' } },
    ]);
  }
});
