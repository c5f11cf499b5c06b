"""Model names, apart from the libraries that take long to import."""

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
IN_DATABASE = "oracle:"  # begins the name of a model that runs inside Oracle

# Stored vectors, trained heads and thresholds fit these very weights, whatever their publishers upload later.
REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "dslim/distilbert-NER": "dfa2838a127384aabb82ed7719e16dab84c42a2a",
}
