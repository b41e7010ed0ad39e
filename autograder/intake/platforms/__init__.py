"""Each platform's download format, gradebook and feedback archive."""
