import sys
from pathlib import Path

import pytest

# Java would spend longer optimizing than running.
BRIEF_RUN = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture
def spark_settings(monkeypatch):
    """Gives a function that makes Spark use a master, and listen on the loopback interface alone."""
    home = Path(pytest.importorskip("pyspark").__file__).parent

    def settle(master):
        Path("conf").mkdir()
        Path("conf/spark-defaults.conf").write_text(
            f"spark.master {master}\nspark.ui.enabled false\nspark.master.rest.enabled false\n"
            f"spark.executor.memory 1g\nspark.scheduler.minRegisteredResourcesRatio 1\nspark.cores.max 2\n"
            f"spark.scheduler.maxRegisteredResourcesWaitingTime 300s\nspark.local.dir {Path.cwd()}\n"
            f"spark.sql.shuffle.partitions 2\nspark.driver.extraJavaOptions {BRIEF_RUN}\n"
            f"spark.executor.extraJavaOptions {BRIEF_RUN}\n")
        settings = {"SPARK_HOME": home, "SPARK_CONF_DIR": Path.cwd() / "conf", "SPARK_LOCAL_IP": "127.0.0.1",
                    "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))

    return settle
