"""Input past each stated limit, and the words that must name it. `size` is how many bytes the input may take."""

import io
import zipfile

import orjson

from tests.transfer.samples import zipped

WRITE = {"text": "Ana rows", "scope": "user:ana"}
RECALL = {"query": "Who rows?", "scopes": ["user:ana"]}
RETAIN = {"scope": "user:ana", "episode": "chat"}
FACT = {"subject": "Ana", "predicate": "likes", "object": "tea"}
ANY_ID = "00000000-0000-0000-0000-000000000000"
MB = 2**20


def repeated(item, size):
    return [item] * (size // (len(orjson.dumps(item)) + 1))


def nested(depth):
    return orjson.Fragment(b'{"a":' * depth + b"1" + b"}" * depth)


def fields(size):
    return {f"f{number:07}": 0 for number in range(size // 13)}


# The route, the body, and what the answer's detail says.
REQUESTS = {
    "text": ("/memories", lambda size: WRITE | {"text": "a" * size}, "at most 32000 characters"),
    "query": ("/recall", lambda size: RECALL | {"query": "a" * size}, "at most 32000 characters"),
    "body": ("/memories", lambda size: WRITE | {"text": "a" * 21 * MB}, "limit of 20971520 bytes"),
    "batch": ("/memories/batch", lambda size: {"items": repeated(WRITE, size)}, "at most 1000 items"),
    "metadata size": ("/memories", lambda size: WRITE | {"metadata": {"a": "b" * size}}, "at most 32768 bytes"),
    "metadata depth": ("/memories", lambda size: WRITE | {"metadata": nested(17)}, "at most 16 levels"),
    "metadata depth, 500": ("/memories", lambda size: WRITE | {"metadata": nested(500)}, "at most 16 levels"),
    "JSON depth": ("/memories", lambda size: WRITE | {"metadata": nested(size // 6)}, "depth"),
    "tags": ("/memories", lambda size: WRITE | {"tags": repeated("sport", size)}, "at most 100 items"),
    "tag": ("/memories", lambda size: WRITE | {"tags": ["a" * size]}, "at most 200 characters"),
    "scope": ("/memories", lambda size: WRITE | {"scope": "user:" + "a" * size}, "at most 200 characters"),
    "facts": ("/memories", lambda size: WRITE | {"facts": repeated(FACT, size)}, "at most 100 items"),
    "links": ("/memories", lambda size: WRITE | {"links": repeated({"memory_id": ANY_ID}, size)}, "at most 100 items"),
    "scopes": ("/recall", lambda size: RECALL | {"scopes": repeated("user:ana", size)}, "at most 100 items"),
    "k": ("/recall", lambda size: RECALL | {"k": 10**9}, "less than or equal to 200"),
    "reason": (f"/memories/{ANY_ID}/suppress", lambda size: {"reason": "a" * size}, "at most 2000 characters"),
    "messages": (
        "/retain",
        lambda size: RETAIN | {"messages": repeated({"role": "user", "content": "Hello"}, size)},
        "at most 10000 items",
    ),
    "message": (
        "/retain",
        lambda size: RETAIN | {"messages": [{"role": "user", "content": "a" * size}]},
        "at most 320000 characters",
    ),
    "unknown fields": ("/memories", lambda size: WRITE | fields(size), "unknown field"),
    "faults in every write": (
        "/memories/batch",
        lambda size: {"items": [WRITE | {"facts": [{}] * 100, "tags": [0] * 100}] * 1000},
        "items.0.tags.0",
    ),
}


def archive_of_many():
    return zipped(dict.fromkeys(map(str, range(100_001)), ""))


def archive_that_claims(name, unpacked, packed):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr(name, "text")
        archive.filelist[0].file_size, archive.filelist[0].compress_size = unpacked, packed
    return saved.getvalue()


# The file's name, its content, and what the refusal says.
FILES = {
    "record": ("a.json", lambda: b'[{"text": "' + b"a" * 65 * MB + b'"}]', "limit of 64 MB"),
    "line": ("a.csv", lambda: b"text\n" + b"a" * 65 * MB, "limit of 64 MB"),
    "record depth": ("a.json", lambda: b'[{"text": "a", "tags": ' + b"[" * MB, "limit of 200 levels"),
    "Markdown": ("a.md", lambda: b"- a\n" * 2 * MB, "limit of 1 MB"),
    "Markdown lines": ("a.md", lambda: b"- a\n" * 20_001, "20,000 lines"),
    "zip, unpacked": ("a.zip", lambda: archive_that_claims("a.csv", 4097 * MB, 100 * MB), "limit of 4,096 MB"),
    "zip, ratio": ("a.zip", lambda: zipped({"a.csv": b" " * 17 * MB}), "limit of 400 times"),
    "zip, files": ("a.zip", archive_of_many, "limit of 100,000 files"),
    "workbook": ("a.xlsx", lambda: archive_that_claims("xl/workbook.xml", 257 * MB, 10 * MB), "limit of 256 MB"),
}
