"""tests/api/conformance.py tries the description against a running server."""

from collections import defaultdict

import orjson

from governance.api.urls import api


def operations():
    for router in api._get_bound_routers():
        for view in router.path_operations.values():
            yield from view.operations


def test_no_two_shapes_share_a_name():
    """django-ninja would keep one of them, and describe both routes with it."""
    shapes = defaultdict(set)
    for operation in operations():
        for model in filter(None, [*operation.models, *operation.response_models.values()]):
            for name, shape in model.model_json_schema().get("$defs", {}).items() if isinstance(model, type) else ():
                shapes[name].add(orjson.dumps(shape))

    assert len(shapes) > 100
    assert [name for name, found in shapes.items() if len(found) > 1] == []


def test_every_answer_has_a_described_body():
    for path, methods in api.get_openapi_schema()["paths"].items():
        for operation in methods.values():
            answers = operation["responses"]
            assert all("content" in answers[status] for status in answers if status < 204), path
            assert {401, 422, 429, 503} <= set(answers), path
