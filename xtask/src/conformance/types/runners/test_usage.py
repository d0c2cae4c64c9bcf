"""What the corpus cannot show: building and changing values in Python."""

import doctest
import json
import pickle
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

import awkward
import constraints
import draft
import lenient
import tools
from lenient import rpc


class Usage(unittest.TestCase):
    def test_the_constructor_takes_attribute_names_and_fills_in_constants(self) -> None:
        image = draft.ImageContent(data="", mime_type="image/png", annotations=None)
        wire = {"type": "image", "data": "", "mimeType": "image/png"}
        self.assertEqual(image.model_dump(), wire)

    def test_the_constructor_and_assignment_are_as_strict_as_decoding(self) -> None:
        with self.assertRaises(ValidationError):
            draft.CompleteResultCompletion(values=["a"] * 101)
        with self.assertRaises(ValidationError):
            draft.Annotations().priority = 2

    def test_a_misspelt_name_is_refused(self) -> None:
        with self.assertRaisesRegex(TypeError, "did you mean 'read_only_hint'"):
            draft.ToolAnnotations(readonly_hint=True)  # type: ignore[call-arg]
        with self.assertRaisesRegex(AttributeError, "did you mean 'title'"):
            draft.ToolAnnotations().titel = ""  # type: ignore[attr-defined]

    def test_attribute_names_in_a_nested_dict_do_not_reach_the_wire(self) -> None:
        hints: Any = {"read_only_hint": True}
        schema: Any = {"type": "object", "min_items": 1}
        tool = draft.Tool(name="a", input_schema=schema, annotations=hints)
        wire = {"name": "a", "inputSchema": schema}
        self.assertEqual(tool.model_dump()["annotations"], {"readOnlyHint": True})
        tool.annotations = hints
        self.assertEqual(tool.model_dump().pop("annotations"), {"readOnlyHint": True})
        self.assertEqual(tool.model_dump(exclude={"annotations"}), wire)
        image: Any = {"type": "image", "data": "", "mime_type": "image/png"}
        message = draft.PromptMessage(role="user", content=image)
        self.assertEqual(message.model_dump()["content"]["mimeType"], "image/png")

    def test_undeclared_keys_are_added_on_purpose(self) -> None:
        text = draft.TextContent(text="").with_extra({"rank": 1})
        self.assertEqual(text.model_dump(), {"type": "text", "text": "", "rank": 1})

    def test_an_absent_value_is_false(self) -> None:
        result = draft.CallToolResult(content=[])
        self.assertIs(result.structured_content, draft.ABSENT)
        self.assertFalse(result.structured_content)
        self.assertEqual(result.model_dump(), {"resultType": "complete", "content": []})

    def test_bounds_reach_the_json_schema_under_their_own_names(self) -> None:
        priority = draft.Annotations.model_json_schema()["properties"]["priority"]
        self.assertEqual((priority["minimum"], priority["maximum"]), (0, 1))

    def test_a_number_beside_a_list_leaves_the_items_as_written(self) -> None:
        codec: TypeAdapter[awkward.OneOrList] = TypeAdapter(awkward.OneOrList)
        self.assertEqual(codec.dump_json(codec.validate_json("[1.0]")), b"[1.0]")

    def test_assigning_none_removes_an_optional_key(self) -> None:
        completion = draft.CompleteResultCompletion(values=[], has_more=True)
        completion.has_more = None
        self.assertEqual(completion.model_dump_json(), '{"values":[]}')

    def test_assignment_keeps_an_undeclared_key_apart_from_its_twin(self) -> None:
        wire = {"values": [], "hasMore": True, "has_more": 3}
        completion = draft.CompleteResultCompletion.model_validate(wire)
        completion.total = 4
        self.assertEqual(completion.model_dump(), wire | {"total": 4})

    def test_a_subclass_keeps_its_own_fields_inside_another_model(self) -> None:
        class Ranked(draft.TextContent):
            search_rank: int

        ranked = Ranked(text="", search_rank=2)
        message = draft.PromptMessage(role="user", content=ranked)
        self.assertEqual(message.model_dump()["content"]["searchRank"], 2)

    def test_none_is_null_where_null_is_allowed(self) -> None:
        self.assertNotIn("data", draft.Error(code=1, message="").model_dump())
        self.assertIn("data", draft.Error(code=1, message="", data=None).model_dump())

    def test_a_union_keeps_the_model_that_it_is_given(self) -> None:
        value = draft.CompletionValue(value="py", title="Python")
        completion = draft.CompleteResultCompletion(values=["go", value])
        self.assertEqual(completion.values, ["go", value])

    def test_an_integer_written_as_a_float_is_an_int(self) -> None:
        text = '{"values":[],"total":2.0}'
        completion = draft.CompleteResultCompletion.model_validate_json(text)
        self.assertIsInstance(completion.total, int)
        self.assertEqual(completion.model_copy(deep=True).model_dump_json(), text)

    def test_integers_of_any_size_survive(self) -> None:
        ids: TypeAdapter[draft.RequestId] = TypeAdapter(draft.RequestId)
        self.assertEqual(ids.dump_json(ids.validate_json(b"9" * 40)), b"9" * 40)

    def test_models_describe_themselves_in_json_schema(self) -> None:
        schema = draft.CallToolResultResponse.model_json_schema()
        self.assertEqual(set(schema["required"]), {"id", "jsonrpc", "result"})

    def test_no_description_becomes_a_doctest(self) -> None:
        self.assertEqual(doctest.testmod(awkward).attempted, 0)

    def test_each_line_gets_its_kind_and_its_answer(self) -> None:
        kinds = {"Response": "Result", "ErrorResponse": "Error"}
        for row in map(json.loads, Path("messages.jsonl").read_text().splitlines()):
            answer = None
            try:
                kind = type(rpc.decode_message(row["from"], row["line"])).__name__
            except rpc.DecodeError as error:
                kind = type(error).__name__
                if response := error.response():
                    sent = json.loads(response.to_json())
                    answer = [sent.get("id"), sent["error"]["code"]]
            found = kinds.get(kind, kind), answer
            self.assertEqual(found, (row["kind"], row["answer"]), row["line"])

    def test_any_result_goes_into_a_response(self) -> None:
        sent = json.loads(rpc.Response(1, lenient.CallToolResult()).to_json())
        result = {"resultType": "complete"}
        self.assertEqual(sent, {"jsonrpc": "2.0", "id": 1, "result": result})

    def test_null_reads_as_absent_until_the_field_is_set(self) -> None:
        page = lenient.ListToolsResult.model_validate({"tools": [], "nextCursor": None})
        self.assertEqual((page.result_type, page.next_cursor), ("complete", None))
        self.assertRaises(ValidationError, lenient.check_strict, page)
        page.next_cursor = "2"
        self.assertEqual(page.model_dump_json(), '{"nextCursor":"2","tools":[]}')
        lenient.check_strict(page)

    def test_what_is_unknown_says_so(self) -> None:
        wire = {"role": "system", "content": {"type": "video"}}
        message = lenient.PromptMessage.model_validate(wire)
        self.assertIsInstance(message.role, lenient.UnknownValue)
        self.assertIsInstance(message.content, lenient.UnknownContentBlock)
        known = lenient.PromptMessage.model_validate(wire | {"role": "user"})
        self.assertNotIsInstance(known.role, lenient.UnknownValue)

    def test_a_constraint_holds_from_construction_on(self) -> None:
        self.assertRaises(ValidationError, constraints.Texts, name="")
        self.assertRaises(ValidationError, constraints.Payment, card="1")

    def test_overlapping_unions_nest_without_taking_exponential_time(self) -> None:
        def nested(inner: str) -> str:
            return '{"next":' * 40 + inner + ',"value":"a"}' * 40

        forks: list[Any] = [awkward.Fork, constraints.Fork]
        for fork in forks:
            codec: TypeAdapter[Any] = TypeAdapter(fork)
            valid = nested('{"value":1}')
            self.assertEqual(
                codec.dump_json(codec.validate_json(valid)).decode(), valid
            )
            with self.assertRaises(ValidationError) as caught:
                codec.validate_json(nested('{"value":null}'))
            path = caught.exception.errors()[0]["loc"]
            self.assertEqual(path, ("next",) * 40 + ("value",))

    def test_a_line_that_nests_too_deeply_is_a_parse_error(self) -> None:
        with self.assertRaisesRegex(rpc.NotJson, "recursion limit"):
            rpc.decode_message("client", "[" * 100_000)

    def test_another_process_can_write_a_pickled_model(self) -> None:
        result = draft.CallToolResult(content=[draft.TextContent(text="a")])
        script = (
            "import pickle, sys; print(pickle.load(sys.stdin.buffer).model_dump_json())"
        )
        command = [sys.executable, "-c", script]
        written = subprocess.check_output(command, input=pickle.dumps(result))
        self.assertEqual(written.decode().strip(), result.model_dump_json())

    def test_writing_json_takes_pydantics_options(self) -> None:
        text = draft.TextContent(text="a").model_dump_json(exclude={"type"})
        self.assertEqual(text, '{"text":"a"}')

    def test_a_tool_describes_its_arguments(self) -> None:
        schema = tools.TOOLS["get_forecast"].arguments.model_json_schema()
        self.assertIn('"minLength": 1', json.dumps(schema))
