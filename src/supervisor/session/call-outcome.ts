// How a tool call ended, read from its reply without parsing a large one.
import { valueAt } from '../../model/record.js';
import { sizeOf } from '../../protocol/bytes.js';
import { lineEnds } from '../../protocol/lines.js';
import { type RpcReply, resultOf } from '../../protocol/message.js';

const MAY_BE_TOOL_ERROR = /"isError"\s*:\s*true/;

/** A JSON-RPC error, or a result with `isError`. A large reply is parsed only if that key is near one of its ends. */
export function isFailure(reply: RpcReply): boolean {
  if (reply.failed) return true;
  if (!reply.body) {
    const { head, tail } = lineEnds(reply.bytes, sizeOf(reply.bytes));
    if (!MAY_BE_TOOL_ERROR.test(head + tail)) return false;
  }
  return valueAt(resultOf(reply), 'isError') === true;
}

/** In the stateless era a tool asks for input by ending the request, and the client sends the same call again. */
export function asksForInput({ body }: RpcReply): boolean {
  return valueAt(body, 'result', 'resultType') === 'input_required';
}
