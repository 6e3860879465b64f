"""Runs each N.sql on N.parquet in local Spark, and writes labels.json. It needs pyspark, and not Stepmeans."""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.codegen.wholeStage": "false",  # Compiling each tiny query would take most of the time.
    "spark.sql.shuffle.partitions": "1",
}

spark = SparkSession.builder.master("local[1]").config(map=SETTINGS).getOrCreate()
labels = []
for number in range(int(sys.argv[1])):
    spark.read.parquet(f"{number}.parquet").createOrReplaceTempView("t")
    expression = Path(f"{number}.sql").read_text("utf-8")
    labels.append([row[1] for row in sorted(spark.sql(f"SELECT place, {expression} FROM t").collect())])
Path("labels.json").write_text(json.dumps(labels))
spark.stop()
