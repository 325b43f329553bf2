-- The small tables, which description_tables.cpp fills, and the views. The large tables are virtual.

CREATE TABLE process(upid INTEGER PRIMARY KEY, id INTEGER, pid INTEGER, name TEXT, label TEXT);
CREATE TABLE thread(utid INTEGER PRIMARY KEY, id INTEGER, tid INTEGER, name TEXT, upid INTEGER, is_main_thread INTEGER);
CREATE TABLE _track(
  id INTEGER PRIMARY KEY, name TEXT, type TEXT, parent_id INTEGER, utid INTEGER, upid INTEGER, unit TEXT);
CREATE TABLE gpu_device(device INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE total(
  kind TEXT, name TEXT, count INTEGER, total_ns INTEGER, self_ns INTEGER, min_ns INTEGER, max_ns INTEGER,
  depth INTEGER, rank INTEGER);
CREATE TABLE stats(name TEXT, idx INTEGER, severity TEXT, value INTEGER, description TEXT);
CREATE TABLE metadata(name TEXT, int_value INTEGER, str_value TEXT);
CREATE TABLE trace_bounds(start_ts INTEGER, end_ts INTEGER);

CREATE VIEW track AS SELECT id, name, type, parent_id FROM _track;
CREATE VIEW thread_track AS SELECT id, name, type, parent_id, utid FROM _track WHERE type = 'thread_track';
CREATE VIEW process_track AS SELECT id, name, type, parent_id, upid FROM _track WHERE type = 'process_track';
CREATE VIEW counter_track AS SELECT id, name, type, parent_id, unit FROM _track WHERE type GLOB '*counter_track';
CREATE VIEW process_counter_track AS
SELECT id, name, type, parent_id, unit, upid FROM _track WHERE type = 'process_counter_track';
CREATE VIEW thread_counter_track AS
SELECT id, name, type, parent_id, unit, utid FROM _track WHERE type = 'thread_counter_track';

CREATE VIEW counters AS
SELECT counter.*, _track.name, _track.unit FROM counter JOIN _track ON _track.id = counter.track_id;
