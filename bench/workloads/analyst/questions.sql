-- The forty questions for DuckDB. Each is named as its script in examples/analyst is.

-- errors
select count(*) from hits where status >= 500

-- totals
select min(ts), max(ts), avg(load_ms), sum(bytes), count(*) from hits

-- visitors
select count(distinct user_id) from hits

-- phrases
select count(distinct phrase) from hits

-- pages
select count(distinct url) from hits

-- country_users
select country, count(distinct user_id) users from hits group by 1 order by users desc, 1 limit 10

-- daily_users
select ts::date, count(*), count(distinct user_id) from hits where not is_bot group by 1 order by 1

-- top_users
select user_id, count(*) n from hits group by 1 order by n desc, 1 limit 10

-- top_urls
select url, count(*) n from hits group by 1 order by n desc, 1 limit 10

-- top_phrases
select phrase, count(*) n from hits where phrase is not null group by 1 order by n desc, 1 limit 10

-- phrase_reach
select phrase, count(distinct user_id) n from hits where phrase is not null
group by 1 order by n desc, 1 limit 10

-- user_phrases
select user_id, phrase, count(*) n from hits where phrase is not null
group by 1, 2 order by n desc, 1, 2 limit 10

-- bursts
select ip, date_trunc('hour', ts), sum(bytes), count(*) n from hits
group by 1, 2 order by n desc, 1, 2 limit 10

-- platforms
select city, browser, os, avg(load_ms), max(screen_width), count(*) n from hits
group by 1, 2, 3 order by n desc, 1, 2, 3 limit 20

-- month_titles
select title, count(*) n from hits
where ts >= '2031-02-01' and ts < '2031-03-01' and kind = 'view' and not is_bot
group by 1 order by n desc, 1 limit 10

-- one_site
select ts, event_id, url, referrer, bytes from hits where site_id = 7 and status = 404 order by 1, 2

-- largest
select event_id, ts, url, title, agent, city, bytes from hits order by bytes desc, event_id limit 10

-- url_search
select count(*) from hits where url like '%camera%'

-- title_search
select country, min(url), count(*) n from hits where title ilike '%москва%' and url not like '%/help/%'
group by 1 order by n desc, 1 limit 10

-- domains
select regexp_extract(referrer, '^https?://(?:www[.])?([^/]+)/', 1), avg(length(referrer)), count(*) n
from hits where referrer is not null group by 1 order by n desc, 1 limit 20

-- sections
select split_part(url, '/', 4), avg(scroll_depth), count(*) from hits group by 1 order by 1

-- tags
select tag, count(*) from (select unnest(string_split(tags, ',')) tag from hits) group by 1 order by 1

-- clean_phrases
select lower(trim(phrase)), count(*) n from hits where phrase is not null
group by 1 order by n desc, 1 limit 10

-- long_titles
select site_id, avg(length(title)) size, count(*) n from hits
group by 1 having n > 100 order by size desc, 1 limit 10

-- sources
select split_part(split_part(url, 'utm_source=', 2), '&', 1), count(*) from hits
where contains(url, 'utm_source=') group by 1 order by 1

-- minutes
select date_trunc('minute', ts), count(*) from hits
where ts::date between '2031-03-10' and '2031-03-11' group by 1 order by 1

-- week_hours
select dayofweek(ts) + 1, hour(ts), avg(load_ms), count(*) from hits group by 1, 2 order by 1, 2

-- months
select strftime(ts, '%Y-%m'), device, sum(price * quantity) from hits where kind = 'purchase'
group by 1, 2 order by 1, 2

-- conversion
select browser, count(*) filter (kind = 'view'), count(*) filter (kind = 'cart'),
  sum(case when kind = 'purchase' then price * quantity else 0 end),
  avg(case when status >= 400 then 1 else 0 end)
from hits group by 1 order by 1

-- speeds
select case when load_ms is null then 'unknown' when load_ms < 200 then 'fast'
  when load_ms < 1000 then 'fair' else 'slow' end, coalesce(campaign_id, 0) > 0, count(*)
from hits group by 1, 2 order by 1, 2

-- percentiles
select device, median(load_ms), quantile_disc(load_ms, 0.9) from hits group by 1 order by 1

-- site_medians
select site_id, median(bytes) size, count(*) n from hits
group by 1 having n > 20 order by size desc, 1 limit 10

-- best_sellers
select country, product_id, sum(quantity) units, rank() over (partition by country order by units desc) place
from hits where kind = 'purchase' group by 1, 2 qualify place <= 3 order by 1, 3 desc, 2

-- running_units
select month(ts), count(*) from (
  select ts, quantity,
    sum(quantity) over (partition by user_id order by ts, event_id rows unbounded preceding) so_far
  from hits where kind = 'purchase')
where so_far >= 10 and so_far - quantity < 10 group by 1 order by 1

-- next_steps
select before, kind, count(*) from (
  select lag(kind) over (partition by user_id order by ts, event_id) as before, kind from hits)
where before is not null group by 1, 2 order by 1, 2

-- sessions
select least(sessions, 20), count(*) from (
  select 1 + count(*) filter (gap > 1800) sessions from (
    select user_id, date_diff('second', lag(ts) over (partition by user_id order by ts), ts) gap
    from hits where not is_bot)
  group by user_id)
group by 1 order by 1

-- cohorts
select month(first), date_diff('day', first, last) // 7, count(*)
from (select min(ts) as first, max(ts) as last from hits group by user_id) group by 1, 2 order by 1, 2

-- margins
select category, sum((price - cost) * quantity), count(distinct brand)
from hits join products using (product_id) where kind = 'purchase' group by 1 order by 1

-- page_of_rows
select phrase, event_id, ts, url, status from hits where country = 'DE' and phrase is not null
order by 1, 2 limit 50 offset 500

-- page_of_groups
select referrer, url, count(*) n from hits
where ts >= '2031-01-06' and ts < '2031-01-13' and referrer is not null
group by 1, 2 order by n desc, 1, 2 limit 50 offset 1000
