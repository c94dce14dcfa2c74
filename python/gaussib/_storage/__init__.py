"""What reading and writing any file needs."""
