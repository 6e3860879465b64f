"""The rows of the file, and the data steps that prepare them."""
