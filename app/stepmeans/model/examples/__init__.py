"""The samples and lessons that come with Stepmeans."""
