"""Reads a conversation of revision 2025-11-25 from a file, and times one group of work.

Prints one JSON line for each kind of work, with the nanoseconds of CPU time per
message in each round: ours, and the official SDK's.
"""

import gc
import json
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import mcp_types as sdk
from mcp import METHODS, rpc
from mcp_types import methods

REVISION = "2025-11-25"
ROUNDS = 7
TIMED = {"completion/complete", "resources/read", "tools/call", "tools/list"}


def decode_response(method, line):
    return METHODS[method].result.model_validate(
        rpc.decode_message("server", line).result
    )


def sdk_decode_request(line):
    it = sdk.jsonrpc_message_adapter.validate_json(line, by_name=False)
    return methods.parse_client_request(it.method, REVISION, it.params)


def sdk_decode_response(method, line):
    it = sdk.jsonrpc_message_adapter.validate_json(line, by_name=False)
    return methods.parse_server_result(method, REVISION, it.result)


def sdk_encode_request(id, request):
    members = request.model_dump(by_alias=True, mode="json", exclude_none=True)
    envelope = sdk.JSONRPCRequest(jsonrpc="2.0", id=id, **members)
    return envelope.model_dump_json(by_alias=True, exclude_unset=True)


def sdk_encode_response(id, result):
    members = result.model_dump(by_alias=True, mode="json", exclude_none=True)
    envelope = sdk.JSONRPCResponse(jsonrpc="2.0", id=id, result=members)
    return envelope.model_dump_json(by_alias=True, exclude_unset=True)


def parsing(method, request, response):
    """Each side's full parse of a line."""
    yield (
        "decode requests",
        lambda: rpc.decode_message("client", request),
        lambda: sdk_decode_request(request),
    )
    yield (
        "decode responses",
        lambda: decode_response(method, response),
        lambda: sdk_decode_response(method, response),
    )


def others(method, request, response):
    ours, theirs = rpc.decode_message("client", request), sdk_decode_request(request)
    yield (
        "encode requests",
        ours.request.model_dump_json,
        lambda: sdk_encode_request(ours.id, theirs),
    )
    result = decode_response(method, response)
    sdk_result = sdk_decode_response(method, response)
    yield (
        "encode responses",
        lambda: rpc.Response(ours.id, result).to_json(),
        lambda: sdk_encode_response(ours.id, sdk_result),
    )
    bare, our_class, their_class = (
        result.model_dump_json(),
        type(result),
        type(sdk_result),
    )
    yield (
        "decode bare results",
        lambda: our_class.model_validate_json(bare),
        lambda: their_class.model_validate_json(bare, by_name=False),
    )
    yield (
        "encode bare results",
        lambda: result.model_dump_json(),
        lambda: sdk_result.model_dump_json(by_alias=True, exclude_none=True),
    )


def measure(jobs):
    start = time.process_time_ns()
    for job in jobs:
        job()
    return (time.process_time_ns() - start) / len(jobs)


def main(traffic, group):
    works = defaultdict(list)
    for request, response in pairwise(Path(traffic).read_text("utf-8").splitlines()):
        if (method := json.loads(request).get("method")) in TIMED:
            for work, *sides in globals()[group](method, request, response):
                works[work].append(sides)
    # Otherwise a collection would walk every prepared message.
    gc.freeze()
    for work, jobs in works.items():
        rounds = [[measure(side) for side in zip(*jobs)] for _ in range(ROUNDS)]
        print(json.dumps([work, list(zip(*rounds))]))


main(*sys.argv[1:])
