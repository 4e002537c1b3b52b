"""A toy API. A Rack keeps pods warm, and a Ticket names the pod that it was granted in its status."""
