"""The SQL dialects. This module is light to import, since every command lists them."""

DIALECT_NAMES = {"standard": "Standard SQL", "spark": "Spark SQL"}
