#include "module.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

namespace wafer::trace {
namespace {

using Test = Constraint::Test;

struct Published : sqlite3_vtab {
  std::shared_ptr<const Table> table;
};

struct Scan : sqlite3_vtab_cursor {
  std::shared_ptr<const Table> table;
  Selection rows;
  std::vector<Constraint> constraints;
};

const std::shared_ptr<const Table>& table_of(sqlite3_vtab* vtab) { return static_cast<Published*>(vtab)->table; }
Scan& scan_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Scan*>(cursor); }

// No exception may pass through SQLite.
template <typename Work>
int guarded(sqlite3_vtab* vtab, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  } catch (...) {
    sqlite3_free(std::exchange(vtab->zErrMsg, sqlite3_mprintf("%s", current_error().what())));
    return SQLITE_ERROR;
  }
}

int connect(sqlite3* database, void* given, int, const char* const*, sqlite3_vtab** made, char**) {
  const auto& table = *static_cast<std::shared_ptr<const Table>*>(given);
  std::vector<std::string> columns;
  for (const ColumnSpec& column : table->columns()) columns.push_back(sqlite::quote(column.name) + " " + column.type);
  const int status =
      sqlite3_declare_vtab(database, fmt::format("CREATE TABLE x({})", fmt::join(columns, ", ")).c_str());
  if (status == SQLITE_OK) *made = new Published{{}, table};
  return status;
}

int disconnect(sqlite3_vtab* vtab) {
  delete static_cast<Published*>(vtab);
  return SQLITE_OK;
}

std::optional<Test> test_of(unsigned char op, Spread spread) {
  if (op == SQLITE_INDEX_CONSTRAINT_EQ) return Test::equal;
  if (spread != Spread::sorted && spread != Spread::unique) return std::nullopt;
  if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE) return Test::at_least;
  if (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE) return Test::at_most;
  return std::nullopt;
}

// Offers the order of the rows, or a sort by one text. Returns that column plus one, negative to descend, or else 0.
int plan_order(const Table& table, sqlite3_index_info* info) {
  if (info->nOrderBy != 1 || info->aOrderBy[0].iColumn < 0) return 0;
  const auto [column, descends] = info->aOrderBy[0];
  const ColumnSpec& spec = table.columns()[static_cast<std::size_t>(column)];
  const bool sorts = spec.type == "TEXT";
  info->orderByConsumed = sorts || (!descends && (spec.spread == Spread::sorted || spec.spread == Spread::unique));
  return !sorts ? 0 : descends ? -(column + 1) : column + 1;
}

// A plan is two characters for each constraint that it uses: the column plus one, and the test.
int plan(const Table& table, sqlite3_index_info* info) {
  const double all = std::max<double>(table.estimate(), 1);
  double rows = all;
  std::string steps;
  bool has_parameter = false;
  bool awaits_parameter = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    const auto& offered = info->aConstraint[i];
    if (offered.iColumn < 0) continue;
    const Spread spread = table.columns()[static_cast<std::size_t>(offered.iColumn)].spread;
    const auto test = test_of(offered.op, spread);
    if (!test || sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0) continue;
    if (spread == Spread::parameter) (offered.usable ? has_parameter : awaits_parameter) = true;
    if (!offered.usable) continue;

    steps += {static_cast<char>(offered.iColumn + 1), static_cast<char>('0' + static_cast<int>(*test))};
    info->aConstraintUsage[i].argvIndex = static_cast<int>(steps.size() / 2);
    if (*test != Test::equal || spread == Spread::narrow) {
      rows /= *test == Test::equal ? 10 : 32;  // a bound on time is mostly one end of a short window
    } else {
      rows = std::min(rows / 2, spread == Spread::unique ? 1.0 : 4.0);
    }
  }
  if (awaits_parameter && !has_parameter) return SQLITE_CONSTRAINT;

  info->estimatedRows = static_cast<sqlite3_int64>(rows) + 1;
  info->estimatedCost = rows + (steps.empty() ? 0 : std::log2(all) / 8) + 1;
  info->idxNum = plan_order(table, info);
  info->idxStr = sqlite3_mprintf("%s", steps.c_str());
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

int start_scan(Scan& scan, int order, const char* steps, std::span<sqlite3_value*> values) {
  scan.constraints.clear();
  for (sqlite3_value* value : values) {
    // A blob compares above all else, and narrows nothing.
    if (sqlite3_value_type(value) != SQLITE_BLOB)
      scan.constraints.push_back({steps[0] - 1, static_cast<Test>(steps[1] - '0'), to_value(value)});
    steps += 2;
  }
  const auto& whole = table_of(scan.pVtab);
  scan.table = whole->part(scan.constraints);
  if (!scan.table) scan.table = whole;
  scan.rows = scan.table->select(scan.constraints);
  if (order != 0) scan.rows = scan.table->sorted_by(std::abs(order) - 1, order < 0, scan.rows);
  return SQLITE_OK;
}

constexpr sqlite3_module kModule{
    .xCreate = connect,
    .xConnect = connect,
    .xBestIndex = [](sqlite3_vtab* vtab,
                     sqlite3_index_info* info) { return guarded(vtab, [&] { return plan(*table_of(vtab), info); }); },
    .xDisconnect = disconnect,
    .xDestroy = disconnect,
    .xOpen = [](sqlite3_vtab*,
                sqlite3_vtab_cursor** made) { return (*made = new (std::nothrow) Scan{}) ? SQLITE_OK : SQLITE_NOMEM; },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &scan_of(cursor);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int order, const char* steps, int count, sqlite3_value** values) {
          return guarded(cursor->pVtab,
                         [&] { return start_scan(scan_of(cursor), order, steps, {values, values + count}); });
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++scan_of(cursor).rows.first;
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) -> int { return scan_of(cursor).rows.first >= scan_of(cursor).rows.last; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          return guarded(cursor->pVtab, [&] {
            const Scan& scan = scan_of(cursor);
            set_result(context, scan.table->get(column, scan.rows.at(scan.rows.first)));
            return SQLITE_OK;
          });
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          const Scan& scan = scan_of(cursor);
          *id = scan.table->identity(scan.rows.at(scan.rows.first));
          return SQLITE_OK;
        }};

}  // namespace

void publish(const sqlite::Database& database, const std::string& name, std::shared_ptr<const Table> table) {
  using Held = std::shared_ptr<const Table>;
  const bool is_function = std::ranges::count(table->columns(), Spread::parameter, &ColumnSpec::spread) > 0;
  sqlite3_create_module_v2(database.handle(), name.c_str(), &kModule, new Held(std::move(table)),
                           [](void* held) { delete static_cast<Held*>(held); });
  // The module's name is a table already. This lists it in sqlite_schema too.
  if (!is_function) database.execute(fmt::format("CREATE VIRTUAL TABLE {0} USING {0}", name));
}

Value to_value(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    case SQLITE_TEXT: {
      const auto* data = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return std::string_view(data, static_cast<std::size_t>(sqlite3_value_bytes(value)));
    }
    default:
      return {};
  }
}

void set_result(sqlite3_context* context, const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    sqlite3_result_int64(context, *whole);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  } else if (const auto* real = std::get_if<double>(&value)) {
    sqlite3_result_double(context, *real);
  }
}

}  // namespace wafer::trace
