"""A wide log of a shop's web events, and its products. Hashes of the row number stand for random draws."""

from pathlib import Path

import duckdb

from bench.peers import quoted

WORDS = (
    "red blue green black light warm small large cheap best new used winter summer garden kitchen "
    "shoes jacket lamp table phone camera bicycle kettle guitar tent watch pillow coffee charger "
    "Größe Küche Fahrrad günstig café été vélo théière niño cámara jardín "
    "купить куртка телефон Москва чайник недорого зимняя отзывы 手机 价格 自行车 咖啡 カメラ 時計 가방 신발"
)
LISTS = {
    "word": WORDS,
    "section": "catalog product search blog help account offers reviews brands checkout",
    "kind": "view click scroll search cart purchase share",
    "country": "US DE RU CN FR BR JP GB IN ES IT KR MX PL TR CA NL SE UA AR AU CH AT CZ PT NO FI DK GR IE",
    "town": "Spring Köln São Нижний Saint- 新 Lake Århus Port Łódź",
    "language": "en de ru zh fr pt ja es it ko",
    "browser": "Chrome Safari Firefox Edge Opera Samsung Brave Vivaldi",
    "os": "Android Windows iOS macOS Linux ChromeOS",
    "device": "phone desktop tablet tv",
    "source": "newsletter social partner banner video podcast",
    "tag": "sale new mobile promo returning member gift beta ab-1 ab-2 скидка 限定",
}
MACROS = """
    create macro draw(key, salt) as (hash(hash(key) // 8 + salt) >> 11) / 9007199254740992;
    create macro even(key, salt, n) as floor(draw(key, salt) * n)::int;
    create macro skewed(key, salt, n) as floor(pow(draw(key, salt), 3) * n)::int;
    create macro zipf(key, salt, n) as floor(pow(n, sqrt(draw(key, salt))))::int;
"""
# The rows arrive in order of time, give or take ten minutes. No other column has any order.
EVENTS = """
with drawn as (
  select i, zipf(i, 1, {rows} // 4) visitor, zipf(i, 2, {rows} // 3) page, zipf(i, 3, {rows} // 4) origin,
    zipf(i, 4, {rows} // 8) asked, kind(i, 5) kind, zipf(i, 6, {products}) product
  from range({rows}) t(i))
select
  (hash(i) >> 2)::bigint event_id,
  timestamp '2031-01-01' + to_seconds(i * 7775000 // {rows} + even(i, 7, 600)) ts,
  (hash(visitor, 'user') >> 2)::bigint user_id,
  zipf(page, 8, 3000) site_id,
  kind,
  'https://shop' || site_id || '.example/' || section(page, 9) || '/' || word(page, 10) || '-'
    || word(page, 11) || '/' || page
    || if(draw(page, 12) < 0.2, '?utm_source=' || source(page, 13) || '&ref=' || even(page, 14, 999), '') url,
  word(page // 2, 15) || ' ' || word(page // 2, 16) || ' ' || word(page // 2, 17) || ' №'
    || even(page // 2, 18, 500) || ' — Shop ' || section(page // 2, 19) title,
  if(draw(i, 20) < 0.6, if(draw(origin, 21) < 0.8, 'https://', 'http://')
    || if(draw(origin, 22) < 0.5, 'www.', '') || 'site' || zipf(origin, 23, 20000) || '.example/'
    || word(origin, 24) || '/' || origin, null) referrer,
  if(kind = 'search' or draw(i, 25) < 0.06,
    if(draw(i, 26) < 0.1, upper(word(asked, 27)), word(asked, 27)) || ' ' || word(asked, 28)
    || if(draw(asked, 29) < 0.7, ' ' || word(asked, 30) || ' ' || even(asked, 31, 60), '')
    || if(draw(i, 32) < 0.05, ' ', ''), null) phrase,
  country(visitor, 33) country,
  town(visitor, 34) || 'burg ' || skewed(visitor, 35, 800) city,
  language(visitor, 33) as language,
  browser(visitor, 36) browser,
  130 - skewed(visitor, 37, 40) browser_version,
  os(visitor, 38) os,
  device(visitor, 39) device,
  'Mozilla/5.0 (' || os || '; ' || device || ') Engine/537.36 ' || browser || '/' || browser_version agent,
  360 + 40 * skewed(visitor, 40, 56) screen_width,
  640 + 20 * skewed(visitor, 41, 40) screen_height,
  (hash(visitor, skewed(i, 42, 4)) >> 32)::bigint ip,
  if(draw(i, 43) < 0.2, zipf(i, 44, 400), null) campaign_id,
  if(kind in ('click', 'cart', 'purchase'), product, null) product_id,
  if(kind in ('cart', 'purchase'), 1 + skewed(i, 45, 6), null) quantity,
  if(kind in ('cart', 'purchase'), (199 + skewed(product, 46, 90000)) / 100, null) price,
  if(draw(i, 47) < 0.97, (40 + 300 * draw(i, 48) / (1.01 - draw(i, 49)))::int, null) load_ms,
  round(draw(i, 50), 3) scroll_depth,
  case when draw(i, 51) < 0.93 then 200 else [304, 404, 302, 500, 503][1 + skewed(i, 52, 5)] end status,
  500 + skewed(i, 53, 2000000) bytes,
  draw(visitor, 54) < 0.04 is_bot,
  if(draw(i, 55) < 0.5, tag(i, 56) || if(draw(i, 57) < 0.6, ',' || tag(i, 58), '')
    || if(draw(i, 59) < 0.3, ',' || tag(i, 60), ''), null) tags
from drawn
"""
PRODUCTS = """
select i::int product_id, word(i, 61) category, 'Brand ' || zipf(i, 62, 2000) brand,
  (100 + skewed(i, 46, 60000)) / 100 as cost
from range(1, {products} + 1) t(i)
"""
TABLES = {"hits": EVENTS, "products": PRODUCTS}


def generate(table: str, rows: int, path: Path) -> None:
    """Writes one of TABLES as Parquet, for a log of so many rows."""
    with duckdb.connect() as database:
        database.execute("set enable_progress_bar = false;" + MACROS)
        for name, text in LISTS.items():
            choices = text.split()
            choose = "even" if name == "word" else "skewed"
            database.execute(
                f"create macro {name}(key, salt) as {choices}[1 + {choose}(key, salt, {len(choices)})]"
            )
        source = TABLES[table].format(rows=rows, products=max(rows // 50, 100))
        draft = path.with_suffix(".draft")
        database.execute(f"copy ({source}) to {quoted(draft)} (format parquet)")
    draft.rename(path)
