"""Erasure, retention and legal hold."""
