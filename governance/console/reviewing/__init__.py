"""What the pages of the review queues share."""
