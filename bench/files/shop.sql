-- DuckDB writes the same tables as CSV and as Parquet. The values are hashes of the row's number, so runs repeat.
CREATE VIEW orders AS SELECT
    i + 1 AS id,
    1 + (hash(i, 'customer') % 100000)::BIGINT AS customer,
    DATE '2020-01-01' + (i * 1826 // getvariable('rows'))::INTEGER AS day,
    ['open', 'paid', 'shipped', 'returned'][1 + (hash(i, 'status') % 4)::INTEGER] AS status,
    'product ' || (hash(i, 'product') % 500) AS product,
    1 + (hash(i, 'quantity') % 20)::INTEGER AS quantity,
    ((hash(i, 'amount') % 100000000)::DECIMAL(12, 0) * 0.01)::DECIMAL(12, 2) AS amount
  FROM range(getvariable('rows')::BIGINT) AS t(i);
CREATE VIEW customers AS SELECT
    i + 1 AS id, 'Customer ' || (i + 1) AS name, 'country ' || (hash(i, 'country') % 50) AS country
  FROM range(100000) AS t(i);
COPY orders TO 'orders.csv';
COPY orders TO 'orders.parquet';
COPY customers TO 'customers.csv';
COPY customers TO 'customers.parquet';
