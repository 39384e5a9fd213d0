"""A LangChain retriever and vector store over a lucenepy index."""

from lucenepy_langchain.retriever import LucenepyRetriever
from lucenepy_langchain.vector_store import LucenepyVectorStore

__all__ = ["LucenepyRetriever", "LucenepyVectorStore"]
