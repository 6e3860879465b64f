"""Tables in; labels, projects, workbooks and SQL out. No Qt."""
