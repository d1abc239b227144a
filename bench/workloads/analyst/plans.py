"""The forty questions for Polars. Each is named as its script in examples/analyst is."""

from collections.abc import Sequence
from datetime import date, datetime

import polars as pl
from polars import col as c

N = pl.len().alias("n")
USERS = c.user_id.n_unique().alias("n")
IS_PURCHASE = c.kind == "purchase"


def top(frame: pl.LazyFrame, count: int, most: str, *ties: str) -> pl.LazyFrame:
    return frame.sort(most, *ties, descending=[True] + [False] * len(ties)).head(count)


def commonest(frame: pl.LazyFrame, count: int, keys: Sequence[str], *others: pl.Expr) -> pl.LazyFrame:
    return top(frame.group_by(keys).agg(*others, N), count, "n", *keys)


def by(frame: pl.LazyFrame, keys: Sequence[pl.Expr], *outputs: pl.Expr) -> pl.LazyFrame:
    named = {f"key{place}": key for place, key in enumerate(keys)}
    return frame.group_by(**named).agg(*outputs).sort(list(named))  # type: ignore[arg-type]


def plans(hits: pl.LazyFrame, products: pl.LazyFrame) -> dict[str, pl.LazyFrame]:
    searches, purchases = hits.drop_nulls("phrase"), hits.filter(IS_PURCHASE)
    referred, people = hits.drop_nulls("referrer"), hits.filter(~c.is_bot)
    february = c.ts.is_between(datetime(2031, 2, 1), datetime(2031, 3, 1), "left")
    week = c.ts.is_between(datetime(2031, 1, 6), datetime(2031, 1, 13), "left")
    moscow = c.title.str.contains("(?i)москва") & ~c.url.str.contains("/help/", literal=True)
    domain = c.referrer.str.extract("^https?://(?:www[.])?([^/]+)/")
    speed = (
        pl.when(c.load_ms.is_null())
        .then(pl.lit("unknown"))
        .when(c.load_ms < 200)
        .then(pl.lit("fast"))
        .when(c.load_ms < 1000)
        .then(pl.lit("fair"))
        .otherwise(pl.lit("slow"))
    )
    same_user = c.user_id == c.user_id.shift()
    return {
        "errors": hits.filter(c.status >= 500).select(N),
        "totals": hits.select(
            c.ts.min(), c.ts.max().alias("last"), c.load_ms.mean(), c.bytes.cast(pl.Int64).sum(), N
        ),
        "visitors": hits.select(USERS),
        "phrases": hits.select(c.phrase.drop_nulls().n_unique()),
        "pages": hits.select(c.url.n_unique()),
        "country_users": top(hits.group_by("country").agg(USERS), 10, "n", "country"),
        "daily_users": by(people, [c.ts.dt.date()], pl.len(), USERS),
        "top_users": commonest(hits, 10, ["user_id"]),
        "top_urls": commonest(hits, 10, ["url"]),
        "top_phrases": commonest(searches, 10, ["phrase"]),
        "phrase_reach": top(searches.group_by("phrase").agg(USERS), 10, "n", "phrase"),
        "user_phrases": commonest(searches, 10, ["user_id", "phrase"]),
        "bursts": commonest(
            hits.with_columns(c.ts.dt.truncate("1h")), 10, ["ip", "ts"], c.bytes.cast(pl.Int64).sum()
        ),
        "platforms": commonest(hits, 20, ["city", "browser", "os"], c.load_ms.mean(), c.screen_width.max()),
        "month_titles": commonest(people.filter(february, c.kind == "view"), 10, ["title"]),
        "one_site": hits.filter(c.site_id == 7, c.status == 404)
        .select("ts", "event_id", "url", "referrer", "bytes")
        .sort("ts", "event_id"),
        "largest": top(hits, 10, "bytes", "event_id").select(
            "event_id", "ts", "url", "title", "agent", "city", "bytes"
        ),
        "url_search": hits.filter(c.url.str.contains("camera", literal=True)).select(N),
        "title_search": commonest(hits.filter(moscow), 10, ["country"], c.url.min()),
        "domains": commonest(
            referred.with_columns(domain=domain), 20, ["domain"], c.referrer.str.len_chars().mean()
        ),
        "sections": by(hits, [c.url.str.split("/").list.get(3)], c.scroll_depth.mean(), N),
        "tags": by(hits.select(c.tags.drop_nulls().str.split(",").explode()), [c.tags], N),
        "clean_phrases": commonest(
            searches.select(c.phrase.str.strip_chars().str.to_lowercase()), 10, ["phrase"]
        ),
        "long_titles": top(
            hits.group_by("site_id").agg(c.title.str.len_chars().mean(), N).filter(c.n > 100),
            10,
            "title",
            "site_id",
        ),
        "sources": by(
            hits.filter(c.url.str.contains("utm_source=", literal=True)),
            [c.url.str.extract("utm_source=([^&]*)")],
            N,
        ),
        "minutes": by(
            hits.filter(c.ts.dt.date().is_between(date(2031, 3, 10), date(2031, 3, 11))),
            [c.ts.dt.truncate("1m")],
            N,
        ),
        "week_hours": by(hits, [c.ts.dt.weekday() % 7 + 1, c.ts.dt.hour()], c.load_ms.mean(), N),
        "months": by(purchases, [c.ts.dt.strftime("%Y-%m"), c.device], (c.price * c.quantity).sum()),
        "conversion": by(
            hits,
            [c.browser],
            (c.kind == "view").sum().alias("views"),
            (c.kind == "cart").sum().alias("carts"),
            pl.when(IS_PURCHASE).then(c.price * c.quantity).otherwise(0).sum(),
            (c.status >= 400).mean(),
        ),
        "speeds": by(hits, [speed, c.campaign_id.fill_null(0) > 0], N),
        "percentiles": by(
            hits, [c.device], c.load_ms.median(), c.load_ms.quantile(0.9, "equiprobable").alias("p90")
        ),
        "site_medians": top(
            hits.group_by("site_id").agg(c.bytes.median(), N).filter(c.n > 20), 10, "bytes", "site_id"
        ),
        "best_sellers": purchases.group_by("country", "product_id")
        .agg(c.quantity.sum())
        .with_columns(place=c.quantity.rank("min", descending=True).over("country"))
        .filter(c.place <= 3)
        .sort("country", "place", "product_id"),
        "running_units": by(
            purchases.sort("ts", "event_id")
            .with_columns(so_far=c.quantity.cum_sum().over("user_id"))
            .filter(c.so_far >= 10, c.so_far - c.quantity < 10),
            [c.ts.dt.month()],
            N,
        ),
        "next_steps": by(
            hits.sort("user_id", "ts", "event_id")
            .with_columns(before=pl.when(same_user).then(c.kind.shift()))
            .drop_nulls("before"),
            [c.before, c.kind],
            N,
        ),
        "sessions": by(
            people.sort("user_id", "ts")
            .with_columns(is_new=same_user & (c.ts.diff().dt.total_seconds() > 1800))
            .group_by("user_id")
            .agg(c.is_new.sum() + 1),
            [c.is_new.clip(upper_bound=20)],
            N,
        ),
        "cohorts": by(
            hits.group_by("user_id").agg(start=c.ts.min().dt.date(), end=c.ts.max().dt.date()),
            [c.start.dt.month(), (c.end - c.start).dt.total_days() // 7],
            N,
        ),
        "margins": by(
            purchases.join(products, on="product_id"),
            [c.category],
            ((c.price - c.cost) * c.quantity).sum(),
            c.brand.n_unique(),
        ),
        "page_of_rows": searches.filter(c.country == "DE")
        .select("phrase", "event_id", "ts", "url", "status")
        .sort("phrase", "event_id")
        .slice(500, 50),
        "page_of_groups": commonest(referred.filter(week), 1050, ["referrer", "url"]).slice(1000),
    }
