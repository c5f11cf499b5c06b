"""From posts to traits, and the conservative rules by which traits change. No database."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from governance.evolution.profiles.measures import HABITS, Post
from governance.recall.profile import Trait, Traits

WINDOW = 20  # the latest posts, which a profile describes
BATCH = 5  # new posts that prompt a reflection
AGREEING = 4  # of those, to change a trait
LEAST_POSTS = 3  # behind any trait
LEAST_FOR_NEVER = 10
MOST_CHANGES = 3
MOST_PHRASES = 5
LENGTH_TOLERANCE = 1.3
LENGTHS = ("sentence_length", "post_length")

Change = tuple[str, Trait | None]  # None removes the trait


def _trait(value: str | int, posts: Sequence[Post], needs: int = LEAST_POSTS) -> Trait:
    return {"value": value, "posts": [post.id for post in posts], "needs": needs}


def _those(posts: Sequence[Post], test: Callable[[Post], bool]) -> list[Post]:
    return list(filter(test, posts))


def _with_habit(posts: Sequence[Post], name: str) -> list[Post]:
    return [post for post in posts if name in post.habits]


def _without_habit(posts: Sequence[Post], name: str) -> list[Post]:
    return [post for post in posts if name not in post.habits]


def _commonest_tone(posts: Sequence[Post]) -> Trait:
    [(tone, _)] = Counter(post.tone for post in posts).most_common(1)
    return _trait(tone, _those(posts, lambda post: post.tone == tone))


def typical_length(posts: Sequence[Post], name: str) -> int:
    return round(median(post.lengths[name] for post in posts))


def describe(posts: Sequence[Post]) -> Traits:
    """Medians and counts, so one odd post moves nothing."""
    traits = {name: _trait(typical_length(posts, name), posts) for name in LENGTHS}
    traits["tone"] = _commonest_tone(posts)
    for name, (as_habit, as_never, _) in HABITS.items():
        showing = _with_habit(posts, name)
        if len(showing) >= 0.6 * len(posts):
            traits[f"habit:{name}"] = _trait(as_habit, showing)
        elif as_never and len(posts) >= LEAST_FOR_NEVER and len(showing) <= len(posts) // WINDOW:
            traits[f"never:{name}"] = _trait(as_never, _without_habit(posts, name))
    traits |= _signature_phrases(posts, max(LEAST_POSTS, len(posts) // 5), {})
    return {key: trait for key, trait in traits.items() if len(trait["posts"]) >= LEAST_POSTS}


def _signature_phrases(posts: Sequence[Post], least: int, known: Traits) -> Traits:
    """The commonest and then the longest, as far as there is room beside the known ones."""
    counts = Counter(phrase for post in posts for phrase in post.phrases)
    common = [phrase for phrase, count in counts.items() if count >= least]
    chosen = [str(trait["value"]) for key, trait in known.items() if key.startswith("phrase:")]
    found: Traits = {}
    for phrase in sorted(common, key=lambda phrase: (-counts[phrase], -len(phrase), phrase)):
        words = set(phrase.split())
        if len(chosen) < MOST_PHRASES and all(len(words.intersection(other.split())) < 2 for other in chosen):
            chosen.append(phrase)
            found[f"phrase:{phrase}"] = _trait(phrase, [post for post in posts if phrase in post.phrases])
    return found


def reflect(traits: Traits, window: Sequence[Post], new: Sequence[Post], is_young: bool) -> Traits:
    """The traits after the new posts, which are among the window's. A young profile also fills its gaps."""
    changes = dict(list(_changes(traits, window, new))[:MOST_CHANGES])
    for key, against in counterexamples(traits, window).items():
        if any(post.id in against for post in new):
            changes[key] = None  # a "never" that has proved false goes, however much else changes
    result = {key: trait for key, trait in (traits | changes).items() if trait}
    if is_young:
        gaps = {key: trait for key, trait in describe(window).items() if key not in traits and key not in changes}
        for key, trait in gaps.items():
            group, _, name = key.partition(":")
            if group != "phrase" and f"habit:{name}" not in result and f"never:{name}" not in result:
                result[key] = trait
        result |= _signature_phrases(window, max(LEAST_POSTS, len(window) // 5), result)
    return result


def counterexamples(traits: Traits, window: Sequence[Post]) -> dict[str, list[str]]:
    """For each "never" that more than one post contradicts, those posts."""
    against = {f"never:{name}": [post.id for post in _with_habit(window, name)] for name in HABITS}
    return {key: posts for key, posts in against.items() if key in traits and len(posts) > 1}


def _changes(traits: Traits, window: Sequence[Post], new: Sequence[Post]) -> Iterator[Change]:
    """The most telling first."""
    if len(new) < AGREEING:  # the rest were older than the window
        return
    tone = _commonest_tone(new)
    if len(tone["posts"]) >= AGREEING and ("tone" not in traits or tone["value"] != traits["tone"]["value"]):
        yield "tone", tone
    yield from _length_change(traits, new, "sentence_length")
    yield from _length_change(traits, new, "post_length")
    yield from _habit_changes(traits, window, new)
    for key, trait in traits.items():
        if key.startswith("phrase:") and not any(trait["value"] in post.phrases for post in window):
            yield key, None
    yield from _signature_phrases(new, AGREEING, traits).items()


def _length_change(traits: Traits, new: Sequence[Post], name: str) -> Iterator[Change]:
    if name not in traits:
        yield name, _trait(typical_length(new, name), new)
        return
    length = int(traits[name]["value"])
    longer = _those(new, lambda post: post.lengths[name] > length * LENGTH_TOLERANCE + 1)
    shorter = _those(new, lambda post: post.lengths[name] < length / LENGTH_TOLERANCE - 1)
    for posts in (longer, shorter):
        if len(posts) >= AGREEING:
            yield name, _trait(round((length + typical_length(posts, name)) / 2), posts)


def _habit_changes(traits: Traits, window: Sequence[Post], new: Sequence[Post]) -> Iterator[Change]:
    for name, (as_habit, as_never, _) in HABITS.items():
        key, showing = f"habit:{name}", _with_habit(window, name)
        share = len(showing) / len(window)
        if key in traits:
            if share <= 0.5 and len(_without_habit(new, name)) >= AGREEING:
                yield key, None
        elif f"never:{name}" not in traits:
            if share >= 0.5 and len(_with_habit(new, name)) >= AGREEING:
                yield key, _trait(as_habit, showing)
            elif as_never and not showing and len(window) == WINDOW:
                yield f"never:{name}", _trait(as_never, window)
