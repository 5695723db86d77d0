"""The REST API, over a real socket."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, unquote

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlake.server.rest import marked_methods
from memlake.service.routes import BODY_LIMIT

JSON = {"Content-Type": "application/json"}


def add(api, text, headers=None, **fields):
    return api.post("/records", json={"drafts": [{"text": text, **fields}]}, headers=headers)


def texts(api, headers=None):
    return [record["text"] for record in api.post("/records/list", headers=headers).json()]


def test_a_record_is_added_edited_deleted_and_brought_back(api, bare_memory):
    [record] = add(api, "部署在周四", category="ops").json()
    assert (record["outcome"], record["category"]) == ("added", "ops")

    api.patch(f"/records/{record['id']}", json={"patch": {"text": "部署在周五"}})
    api.post("/records/delete", json={"ids": [record["id"]]})
    assert texts(api) == []

    assert api.post("/undo").json()["restored"] == [record["id"]]
    assert bare_memory.get(record["id"]).text == "部署在周五"
    assert [each["name"] for each in api.get("/operations?limit=2").json()] == ["undo", "delete"]


def test_the_description_has_every_marked_method_and_the_error_body(api):
    description = api.get("/openapi.json").json()
    operations = {
        each["operationId"]: each for path in description["paths"].values() for each in path.values()
    }

    assert set(operations) == {"session", *(f"{each.facet}_{each.name}" for each in marked_methods())}
    for operation in operations.values():
        assert set(operation["responses"]) == {"200", "default"}
        assert "Failure" in json.dumps(operation["responses"]["default"])
        assert operation["security"]


def test_the_manual_lists_every_route_with_its_role():
    manual = (Path(__file__).parents[2] / "docs" / "rest-api.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `([A-Z]+) (/\S+)` \| (\w+) \|", manual, re.MULTILINE))

    assert listed == {("GET", "/session", "read"), *(each.route for each in marked_methods())}


BAD_REQUESTS = [
    ("GET /records/nothing", None, 404, "NotFoundError", "'nothing'"),
    ("GET /nowhere", None, 404, "NotFoundError", "no such route"),
    ("PUT /stats", None, 405, "InputError", "Not Allowed"),
    ("GET /operations?limit=many", None, 400, "InputError", "query.limit"),
    ("GET /operations?limit=-1", None, 400, "InputError", "whole number"),
    ("POST /records", '{"drafts": [', 400, "InputError", "not JSON"),
    ("POST /records", "[" * 5000, 400, "InputError", "body"),
    ("POST /records", b'{"drafts": "\xff"}', 400, "InputError", "body"),
    ("POST /records", '{"drafts": [{"text": "a", "kind": "x"}]}', 400, "InputError", "drafts.0.kind"),
    ("POST /records", '{"drafts": [{"text": "\\ud800"}]}', 400, "InputError", "nicode"),
    ("POST /records", '{"drafts": [{"text": "a", "importance": NaN}]}', 400, "InputError", "finite"),
    ("POST /records", '{"drafts": [{"text": "a"}], "user": "ana"}', 400, "InputError", "body.user"),
    ("POST /records/list", '{"where": {"kind": "fact"}}', 400, "InputError", "where.kind"),
    ("POST /records/list", '{"where": {"since": "2026-03-01T09:00"}}', 400, "InputError", "offset"),
    ("POST /records/list", '{"where": {"since": "0001-01-01T00:00+09:00"}}', 400, "InputError", "year"),
]


def test_a_bad_request_gets_the_one_error_body(api, subtests):
    for request_line, body, status, sort, cause in BAD_REQUESTS:
        with subtests.test(cause):
            response = api.request(*request_line.split(), content=body, headers=JSON)
            assert (response.status_code, response.json()["error"]["type"]) == (status, sort)
            assert cause in response.json()["error"]["message"]
    assert texts(api) == []


def test_a_body_sent_as_a_form_is_told_which_header_it_lacks(api):
    response = api.post("/records", data={"drafts": "[]"})
    assert "Content-Type: application/json" in response.json()["error"]["message"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_reach_the_limit_but_not_pass_it(api, chunked):
    def post(size):
        body = b'{"limit": 1}'.ljust(size)
        return api.post("/records/list", content=iter([body]) if chunked else body, headers=JSON)

    assert post(BODY_LIMIT).status_code == 200
    refused = post(BODY_LIMIT + 1)
    assert (refused.status_code, refused.json()["error"]["type"]) == (413, "InputError")


def test_headers_name_the_project_and_the_door(api, bare_memory):
    headers = {"X-Memlake-Project": quote("商店"), "X-Memlake-Door": "hook", "X-Memlake-Deliberate": "false"}
    [record] = add(api, "We use uv", headers).json()

    assert (texts(api), texts(api, headers)) == ([], ["We use uv"])
    [change] = bare_memory.scoped(project="商店").history(record["id"])
    assert (change.operation.door, change.operation.deliberate) == ("hook", False)


def test_the_session_lists_each_project_once_under_a_key_that_opens_it(api, bare_memory):
    bare_memory.add("We use uv")
    bare_memory.scoped(project="blog").add("We use Hugo")
    bare_memory.scoped(project="diary", user="ana").add("Not for others")

    projects = api.get("/session").json()["projects"]

    assert [(each["name"], texts(api, {"X-Memlake-Project": each["key"]})) for each in projects] == [
        ("shop", ["We use uv"]),
        ("blog", ["We use Hugo"]),
    ]


def test_a_missing_model_warns_each_client_that_needed_it_and_no_other(serve, open_with, home):
    server = serve(open_with(cache=home / "empty", download=False))
    headers = {"Authorization": f"Bearer {server.token}"}
    with (
        httpx2.Client(base_url=f"{server.url}/api/v1", headers=headers, trust_env=False) as api,
        ThreadPoolExecutor(4) as pool,
    ):
        calls = [(pool.submit(add, api, f"Note {n}"), pool.submit(api.get, "/stats")) for n in range(4)]
        for write, read in calls:
            assert "keywords" in unquote(write.result().headers["X-Memlake-Warning"])
            assert "X-Memlake-Warning" not in read.result().headers


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8)
members = st.sampled_from(["text", "at", "since", "metadata", "terms", "links", "categories", "importance"])
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(members, inner), max_leaves=4)


@given(fields=st.dictionaries(members, values, max_size=2), limit=st.integers())
def test_no_json_makes_the_server_fail(api, fields, limit):
    for path, body in (
        ("/records", {"drafts": [{"text": "a", **fields}]}),
        ("/records/list", {"where": fields, "limit": limit}),
    ):
        assert api.post(path, content=json.dumps(body), headers=JSON).status_code in (200, 400, 404)
