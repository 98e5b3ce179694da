def test_bench_reports_the_settings_and_rates_of_a_model(program):
    report = program("bench", "--model", "smollm2-135m", "--threads", "1", "--context", "1024", "--json").json
    assert (report["settings"]["threads"], report["settings"]["context"]) == (1, 1024)
    assert set(report["tokens_per_second"]) == {"reading", "writing", "copying", "writing_four"}
    assert min(report["tokens_per_second"].values()) > 0


def test_bench_refuses_what_cannot_fit(program):
    called = program("bench", "--model", "smollm2-135m", "--max-memory", "100M")
    assert called.code == 2 and "--max-memory" in called.err
