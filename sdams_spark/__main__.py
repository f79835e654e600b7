from sdams_spark.cli import main

main()
