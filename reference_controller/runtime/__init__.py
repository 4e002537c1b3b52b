"""What a controller of any API needs: API access, caches, work queues."""
