"""Repository embeddings."""
