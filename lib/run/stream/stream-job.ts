import type { StreamRequest, StreamResult } from './request';

export declare function streamJob(request: StreamRequest): Promise<StreamResult>;
