"""Tables as people save them: headers, columns, labels and spreadsheets. No Spark."""
