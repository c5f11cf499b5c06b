"""The Django app: one package for each capability."""

import os

# Both libraries read these when first imported; their API switches come too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Our matrices are small and requests already run in parallel. On a busy machine, BLAS's own threads cost 15 ms a write.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
