from datasette_agentmem.maintenance.upkeep import tick


def test_only_a_health_report_that_says_something_new_is_audited(agent, sql, clock):
    for report, is_news in [
        ({"detail": "212 GB free"}, True),
        ({"detail": "212 GB free"}, False),
        ({"detail": "1,211.5 GB free"}, False),
        ({"detail": "1,211.5 GB free", "every_seconds": 60}, True),
        ({"detail": "read-only"}, True),
        ({"detail": "read-only", "status": "failing"}, True),
        ({"detail": "read-only", "status": "failing"}, False),
    ]:
        before = sql("select count(*) from audit_log")[0][0]
        clock.advance(minutes=1)
        agent.call("health.record", name="disk", **report)
        assert sql("select count(*) from audit_log") == [(before + is_news,)], report
        (check,) = agent.call("health.list")["rows"]
        assert check["detail"] == report["detail"]
        assert check["checked_at"] == f"{clock.now:%Y-%m-%dT%H:%M:%SZ}"


def test_a_tick_does_no_more_work_for_a_longer_trail(home, leads, gate, sql):
    (home / "config.toml").write_text('semantic_model = "off"')

    def steps_after_more_events():
        sql(
            """
            with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000)
            insert into audit_log (occurred_at, actor, operation, event)
            select '2026-06-01T00:00:00Z', 'main', iif(i % 2, 'scratch.write', 'costs.log'),
              iif(i % 2, 'applied', 'done')
            from n
            """
        )
        steps = []
        tick(gate)
        with gate.store.connect() as db:
            db.connection.set_progress_handler(lambda: steps.append(1), 1)
        assert all(ran["ok"] for ran in tick(gate))
        return len(steps)

    assert 0 < steps_after_more_events() == steps_after_more_events()
