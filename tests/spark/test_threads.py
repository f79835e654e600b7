from sdams_spark.spark.threads import side_by_side


def test_jobs_keep_their_order_and_the_callers_job_group(spark):
    context = spark.sparkContext

    def job(size):
        return spark.range(size).count(), context.getLocalProperty("spark.jobGroup.id")

    context.setLocalProperty("spark.jobGroup.id", "nightly")
    try:
        assert side_by_side(spark, job, [3, 1, 2]) == [(size, "nightly") for size in (3, 1, 2)]
    finally:
        context.setLocalProperty("spark.jobGroup.id", None)
