import io
import json

from governance.files.source import SourceFile
from governance.transfer.feeds import file_feed
from governance.transfer.importing import import_now
from tests.cast import CARD

CHAT = {
    "messages": [
        {"role": "user", "content": f"I love sushi. My card is {CARD}.", "at": "2024-03-15T00:00:00Z"},
        {"role": "assistant", "content": "Noted!", "at": "2024-03-15T00:00:05Z"},
    ]
}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def feed_of(content, name="upload"):
    data = content.encode() if isinstance(content, str) else content
    return file_feed(SourceFile(name, io.BytesIO(data)), content_hash=data.hex())


def imported(cast, content, scope="user:ana", **options):
    return import_now(cast.operator, feed_of(content), scope, **options)


def counts(row):
    return row.read, row.stored, row.duplicates, row.held, row.skipped_count


def shelves(count):
    return "text\n" + "".join(f"Shelf {number} holds the spare tents\n" for number in range(count))
