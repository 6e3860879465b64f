"""What is handed over: labels, centroids, model points, the audit workbook and SQL."""
