"""List the stems of everyday English words: python -m training.common_words

They are those that this folder's own texts write in small letters far more often than with a capital, less
first names and the words that open names of places.
"""

import re
import textwrap
from collections import Counter
from pathlib import Path

from faker.providers.person.en_US import Provider

from governance.language.common import COMMON_WORDS
from governance.language.words import words

TEXTS = ("screen/**/*.tsv", "screen/**/*.txt", "extract/sentences/*.txt", "judge/pairs.jsonl")
WITHIN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]{2,}(?=[ ,.!?])")
OPENS_PLACES = ("new", "north", "south", "east", "west", "united", "lake", "mount", "port", "cape")


def main() -> None:
    paths = [path for pattern in TEXTS for path in Path(__file__).parent.glob(pattern)]
    written = [word for path in paths for word in WITHIN_SENTENCE.findall(path.read_text())]
    small = Counter(stem for word in written if word.islower() for stem in words(word))
    capitalised = Counter(stem for word in written if not word.islower() for stem in words(word))
    names = words(" ".join([*Provider.first_names, *OPENS_PLACES]))
    common = {stem for stem, count in small.items() if count > 2 * capitalised[stem]}.difference(names)
    COMMON_WORDS.write_text(textwrap.fill(" ".join(sorted(common)), 120) + "\n")


if __name__ == "__main__":
    main()
