"""The gate that every interface calls: policy, dispatch, audit, idempotency and proposals."""
