-- A shop of 4.25 million rows. Keys and indexes come after the rows, which is quicker.
SELECT setseed(0.5);

CREATE UNLOGGED TABLE countries (code varchar(2) NOT NULL, name text NOT NULL);
INSERT INTO countries SELECT chr(65 + i / 10) || chr(65 + i % 10), 'Country ' || i FROM generate_series(0, 49) i;

CREATE UNLOGGED TABLE categories (id integer NOT NULL, name text NOT NULL);
INSERT INTO categories SELECT i, 'Category ' || i FROM generate_series(1, 100) i;

CREATE UNLOGGED TABLE products (
  id integer NOT NULL, name text NOT NULL, category_id integer NOT NULL, price numeric(10, 2) NOT NULL);
INSERT INTO products
SELECT i, 'Product ' || left(md5(i::text), 12), 1 + floor(random() * 100), 1 + random() * 500
FROM generate_series(1, 50000) i;

CREATE UNLOGGED TABLE customers (
  id integer NOT NULL, name text NOT NULL, email text NOT NULL, phone text, country varchar(2) NOT NULL,
  joined date NOT NULL);
INSERT INTO customers
SELECT i, 'Customer ' || left(md5(i::text), 12), 'customer' || i || '@example.org',
  CASE WHEN random() < 0.6 THEN '555-' || i END,
  chr(65 + floor(random() * 5)::int) || chr(65 + floor(random() * 10)::int), date '2018-01-01' + i / 100
FROM generate_series(1, 200000) i;

CREATE UNLOGGED TABLE orders (
  id bigint NOT NULL, customer_id integer NOT NULL, placed timestamptz NOT NULL, status text NOT NULL,
  total numeric(12, 2) NOT NULL);
INSERT INTO orders
SELECT i, 1 + floor(random() * 200000), timestamptz '2023-01-01 00:00Z' + i * interval '90 seconds',
  (ARRAY['open', 'cancelled', 'returned', 'shipped', 'delivered'])[1 + floor(sqrt(random()) * 5)], 5 + random() * 2000
FROM generate_series(1, 1000000) i;

CREATE UNLOGGED TABLE order_lines (
  order_id bigint NOT NULL, line integer NOT NULL, product_id integer NOT NULL, quantity integer NOT NULL,
  price numeric(10, 2) NOT NULL);
INSERT INTO order_lines
SELECT i, generate_series(1, 1 + i % 5), 1 + floor(random() * 50000), 1 + floor(random() * 4), 1 + random() * 500
FROM generate_series(1, 1000000) i;

ALTER TABLE countries ADD PRIMARY KEY (code);
ALTER TABLE categories ADD PRIMARY KEY (id);
ALTER TABLE products ADD PRIMARY KEY (id), ADD FOREIGN KEY (category_id) REFERENCES categories;
ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (email), ADD FOREIGN KEY (country) REFERENCES countries;
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE order_lines ADD PRIMARY KEY (order_id, line), ADD FOREIGN KEY (order_id) REFERENCES orders,
  ADD FOREIGN KEY (product_id) REFERENCES products;
CREATE INDEX ON products (category_id);
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON orders (placed);
CREATE INDEX ON order_lines (product_id);

-- The table that is streamed. It is filled only for that measurement.
CREATE UNLOGGED TABLE visits (id bigint PRIMARY KEY, product_id integer NOT NULL, seconds integer NOT NULL);
