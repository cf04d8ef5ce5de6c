"""Times packed micro-batches on your own device. Run it as `python -m flopsheet.measure`."""
