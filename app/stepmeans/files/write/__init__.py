"""A Table out to CSV, xlsx or Parquet."""
