from hypothesis import strategies as st

ANY_UNICODE = st.text(st.characters(exclude_categories=()), max_size=6)
SEPARATORS = st.sampled_from([" ", ", ", ". ", ": ", "\n", "\r\n", "\t", "|", '"', "\u200b", "İ", "ß", "٣", "²"])


def jumbles(*vocabularies):
    """Texts of the pieces that a parser looks for, with any Unicode between them."""
    pieces = st.one_of(*map(st.sampled_from, vocabularies), SEPARATORS, ANY_UNICODE)
    return st.lists(pieces, max_size=14).map("".join)
