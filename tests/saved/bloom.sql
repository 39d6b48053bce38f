-- Makes bloom.parquet, and lists where its Bloom filters are. Values repeat, since DuckDB otherwise writes no filter.
COPY (SELECT (n * 1000000007)::BIGINT AS i64, (n * 1009)::INTEGER AS i32, (n * 3)::SMALLINT AS i16,
             (n + 100)::UTINYINT AS u8, n / 4 AS f64, lpad((n + 100)::VARCHAR, 45, 'roost') AS text
      FROM (SELECT range // 20 - 100 AS n FROM range(4000)))
TO 'bloom.parquet' (FORMAT parquet, COMPRESSION zstd);
SELECT path_in_schema, bloom_filter_offset, bloom_filter_length FROM parquet_metadata('bloom.parquet');
