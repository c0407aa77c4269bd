-- Questions to a view named "samples", in SQL that both Spark and DuckDB take.

CREATE TEMP VIEW compared AS SELECT '41' AS old_release, '42' AS new_release;

CREATE TEMP VIEW costs AS
SELECT release, event, dso, symbol, sum(period) AS cost
FROM samples
GROUP BY release, event, dso, symbol;

-- Which functions cost the fleet most? The code of an object that has no names is one row.
SELECT event, dso, symbol, cost, round(100e0 * cost / total, 2) AS percent
FROM (SELECT event, dso, symbol, sum(cost) AS cost,
             sum(sum(cost)) OVER (PARTITION BY event) AS total,
             rank() OVER (PARTITION BY event ORDER BY sum(cost) DESC) AS place
      FROM costs
      GROUP BY event, dso, symbol) AS ranked
WHERE place <= 10
ORDER BY event, place, dso, symbol;

-- What changed between two releases? They run on different numbers of hosts, so compare shares.
WITH pairs AS (
    SELECT event, dso, symbol,
           sum(CASE WHEN release = old_release THEN cost ELSE 0 END) AS old_cost,
           sum(CASE WHEN release = new_release THEN cost ELSE 0 END) AS new_cost
    FROM costs CROSS JOIN compared
    GROUP BY event, dso, symbol
), shares AS (
    SELECT *,
           100e0 * old_cost / nullif(sum(old_cost) OVER (PARTITION BY event), 0) AS old_share,
           100e0 * new_cost / nullif(sum(new_cost) OVER (PARTITION BY event), 0) AS new_share
    FROM pairs
)
SELECT event, dso, symbol, old_cost, new_cost,
       round(old_share, 2) AS old_percent, round(new_share, 2) AS new_percent
FROM (SELECT *, rank() OVER (PARTITION BY event ORDER BY abs(new_share - old_share) DESC) AS place
      FROM shares
      WHERE new_share <> old_share) AS ranked
WHERE place <= 10
ORDER BY event, place, dso, symbol;
