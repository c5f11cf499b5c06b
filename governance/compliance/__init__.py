"""What auditors take away: exports, evidence packs and the feed."""
