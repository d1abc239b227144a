"""Plans in parts, under a scheduler that is a loop. test/spark has the real one."""

from pathlib import Path

import esplanade
import pyarrow as pa
import pytest
from esplanade import _native
from esplanade.spark import tasks

SCAN = 'file("t.ctx").open().cursor()'


@pytest.fixture
def engine(engine):
    engine.eval(
        'file("t.ctx").create(#id,k,v,s).append(to(20000).new(~:id,~%7:k,~*37%1000:v,"s"/(~%5):s).cursor()).close(),'
        'file("u.ctx").create(#id,w).append(to(5000).new(~*4:id,~%3:w).cursor()).close(),'
        'file("d.csv").export@tc(to(0,6).new(~:k,"n"/~:name))'
    )
    return engine


def scheduler(meddle=lambda plan, pieces: pieces, before=lambda: None):
    def run(plan, parts):
        before()
        pieces = [piece for part in range(parts) for piece in tasks.run_part(plan, part)]
        pieces = meddle(plan, sorted(pieces, key=lambda piece: piece[0] != tasks.REPORT))
        return pa.table({"bytes": pa.array([data for _, data in pieces], pa.binary())})

    return run


def in_parts(engine, grid, run=None, **named):
    return engine.prepare_grid(grid).in_parts(run or scheduler(), 1, 10**9, 3, (), named)


def as_json(engine, value):
    return engine.eval("json(?1)", value)


SMALL = "to(0,6).new(~:k).cursor()"
TIMED = "[[1,date(2020,1,1),1],[1,date(2021,1,1),2]].new(~(1):k,~(2):t,~(3):p).keys@t(k,t)"
DIMENSION = '=file("d.csv").import@tc().keys(k)\n'


@pytest.mark.parametrize(
    "grid",
    [
        f"={SCAN}.groups(s;sum(v),avg(v),median(,v),icount(k),top(2;v),maxp(v).id)",
        f"={SCAN}.groups@u(v;id,count(1))",
        f"={SCAN}.groupx(id%9000;sum(v)).fetch()",
        f"={SCAN}.select(v>2000).total(sum(v),count(1))",
        f"={SCAN}.select(v>990).derive(#:n,v[-1]:before).fetch()",
        f"={SCAN}.sortx(v,-id).fetch(5)",
        f"={SCAN}.id(k,s)",
        f'=[{SCAN}.select(k==1;file("rest.btx")).skip(),file("rest.btx").cursor@b().skip()]',
        f"={SCAN}.select(k==1).skip()",
        f"={SCAN}.group(id;~.sum(v):v).total(sum(v))",
        f'=joinx({SCAN}:t,id;file("u.ctx").open().cursor():u,id).groups(u.w;sum(t.v))',
        f"={SCAN}\ncursor A1\t=A2.groups(k;sum(v))\ncursor\t=A3.select(k>2).total(max(v))\n=[A2,A3]",
        f"={SCAN}\n=channel(A1).groups(k;sum(v))\n=A1.select(v<3).fetch()\n=[A2.result(),A3]",
        f"={SCAN}\n=channel(A1).select(v<3).fetch()\n=A1.skip()\n=A2.result()",
        f"{DIMENSION}={SCAN}.switch(k,A1).groups(k;sum(v):v)\n=A2.([k==A1.find(k.k),v])",
        f"{DIMENSION}>A1=A1.derive(k:up),A1.keys(k).switch(up,A1)\n={SCAN}.switch(k,A1).total(max(k.up.up.name))",
        f"={SCAN}\nfor 3\t>A1.select(k!=A2)\n=A1.skip()",
        '=file("t.ctx").open()\nfor 2\t=@|A1.cursor(v;k==#A2).total(sum(v))\n=B2',
        '>x=1\n=file("t.ctx").open().cursor(;k==x)\n>x=2\n=A2.total(sum(v*x))',
        f"={SCAN}.total(sum(d=v*2),sum(d*k))\n=[A1,d]",
        f">d=20000\n={SCAN}.total(sum(d=id),sum(d*k))\n=d",
        '=file("t.ctx").open()\nfunc f(t,x)\t=t.cursor().select(k==x)\treturn B2.total(sum(v))\n'
        "=[1,2].(f(A1,~))",
        f"try\t={SCAN}.total(sum(if(id>7000,v\\(id-id),v)))\n=A1",
    ],
)
@pytest.mark.filterwarnings("ignore::esplanade.ScriptWarning")
def test_parts_give_what_one_process_does(engine, grid):
    plans = []
    result, _ = in_parts(engine, grid, scheduler(before=lambda: plans.append(1)))
    assert as_json(engine, result) == as_json(engine, engine.prepare_grid(grid)())
    assert plans


@pytest.mark.parametrize(
    ("grid", "reason"),
    [
        (f"={SCAN}.select(rand()<2).skip()", "cell A1 calls rand"),
        (f">n=0\n={SCAN}.run(n+=v).skip()\n=n", "changes something"),
        (f"={SCAN}\n=A1.fetch(3)\n=A1.total(sum(v))", "read in part"),
        (f"={SCAN}\nfor A1,9000\t=@+A2.len()\n=B2", "piece by piece"),
        (f'=file("out.btx").export@b({SCAN})', "calls export"),
        (f'={SCAN}\n=file("out.btx").export@b(A1,id)', "calls export"),
        (f'={SCAN}.select(k==x)\n>x=2,file("out.btx").export@b(A1)', "calls export"),
        (f'={SMALL}\n>A1.fetch(1)\n>eval("A1.skip(2)")\n={SCAN}.join@i(k,A1.fetch():k).skip()', "read from"),
        (
            f"=to(0,6).new(~:k)\n>A1.index(ix,k>2;k)\n={SCAN}.join@i(k,A1.icursor(;k<5).fetch():k).skip()",
            "index in memory",
        ),
        (
            f'={SCAN}.join(k,file("d.csv").import@tc():k,name).total(max(name))',
            "d.csv, which is no btx or ctx",
        ),
        (f"={SCAN}.switch(k,to(0,6).new(~:k):k).groups(k;count(1):n).(n)", "a table that its own cells make"),
        (f"={SCAN}\n=[A1]\n>A2(1).select(k==1)\n=A1.skip()", "has added to"),
        (f'={SCAN}\n>eval("A1.select(k==1)")\n=A1.skip()', "has added to"),
        (f"func f(c)\treturn c.total(sum(v))\n=f({SCAN})", "no plain cell made"),
        (f"func f(c,x)\treturn c.total(sum(v*x))\n>x=3\n={SCAN}.select(k==x)\n=f(A3,2)", "or its caller"),
        (f"fork [1,2]\treturn {SCAN}.total(sum(v*A1))\n=A1", "in a fork"),
        (f'={SCAN}.total(sum(${{"v"}}))', "has a macro"),
        (f"{DIMENSION}={SCAN}.join@i(k,A1)\n>A1.delete(1)\n=A2.skip()", "has changed since"),
        (
            '>file("n.ctx").create(#a).append([{a:1}].cursor())\n=file("n.ctx").open().cursor().total(sum(a))',
            "new table",
        ),
        (
            '=file("t.ctx").open()\n>A1.update@y([{id:1,k:0,v:5,s:""}])\n=A1.cursor().total(sum(v))',
            "changes in memory",
        ),
    ],
)
def test_what_cannot_be_cut_runs_here_and_says_why(engine, grid, reason):
    expected = as_json(engine, engine.prepare_grid(grid)())
    Path("n.ctx").unlink(missing_ok=True)
    result, profile = in_parts(engine, grid)
    assert as_json(engine, result) == expected
    assert any(reason in line["reason"] for line in profile if line["reason"]), list(profile)
    assert set(profile["parts"]) == {0}


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        (f"=1\n={SMALL}.select(k>A1)\n>A1=4\n={SCAN}.join@i(k,A2.fetch():k)\n=A4.skip()", 5714),
        (f">x=1\n={SMALL}.select(k>x)\n={SCAN}.join@i(k,A2.fetch():k)\n=A3.skip()", 14285),
        (f"={TIMED}\n={SCAN}.total(sum(A1.find([k,date(2020,6,1)]).p))", 2858),
        (
            '>file("n.ctx").create@t(#k,#t,p).append(to(9000).new(~\\2:k,date(2020+~%2,1,1):t,~:p).cursor()).close()\n'
            '=file("n.ctx").open().import().find([5,date(2020,6,1)]).p',
            10,
        ),
        (f"={SCAN}.derive(z=v).select(id<9).derive(z=id).skip()\n=z", 8),
        (f"={SCAN}.rename(v:w).total(sum(w))", 9_990_000),
        (f'={SCAN}\n>file("o.csv").export({SMALL})\n=A1.total(sum(v))', 9_990_000),
        (
            '>T("x.btx":to(100).new(~:n))\n=file("x.btx")\n=[A2.cursor@bx().skip()]\n=A3|A2.exists()',
            [100, False],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::esplanade.ScriptWarning")
def test_the_parts_see_what_the_driver_saw(engine, grid, expected):
    result, profile = in_parts(engine, grid)
    assert result == expected
    assert any(profile["parts"])


@pytest.mark.parametrize(
    "writing",
    [
        'file("o.btx").export@b(A1.select(v>x))\n=file("o.btx").cursor@b()',
        'file("o.ctx").create(#id,k,v,s).append(A1.select(v>x)).close()\n=file("o.ctx").open().cursor()',
    ],
)
def test_rows_that_are_written_come_from_parts(engine, writing):
    result, profile = in_parts(engine, f"={SCAN}.select(k==1)\n>{writing}.fetch().(id)", x=900)
    assert result == [n for n in range(1, 20001) if n % 7 == 1 and n * 37 % 1000 > 900]
    assert (profile[0]["cell"], profile[0]["parts"]) == ("A2", 3)


def test_a_joined_file_that_is_replaced_before_the_scan_is_not_read_again(engine):
    engine.eval('T("x.btx":[{k:1,n:5}])')
    grid = f'={SCAN}.join(k,T("x.btx"):k,n)\n>T("x.btx":[{{k:1,n:6}}])\n=A1.total(max(n))'
    assert engine.prepare_grid(grid).in_parts(scheduler(), 1000, 10**9, 3, (), {})[0] == 5


def test_a_kept_plan_refuses_another_file_of_the_same_shape(engine):
    plans = []
    engine.eval('T("x.btx":[{n:5}])')
    in_parts(engine, '=T("x.btx")', scheduler(lambda plan, pieces: plans.append(plan) or pieces))
    engine.eval('T("x.btx":[{n:6}])')
    with pytest.raises(esplanade.Error, match="has been replaced"):
        _native.read_part(plans[0], 0)


def test_a_file_that_the_parts_do_not_see_is_read_here_with_a_warning(engine):
    def move_back(plan, pieces):
        Path("away").rename("t.ctx")
        return pieces

    run = scheduler(move_back, before=lambda: Path("t.ctx").rename("away"))
    with pytest.warns(esplanade.ScriptWarning, match="a part could not make its cursor: cannot open"):
        assert in_parts(engine, f"={SCAN}.total(sum(v))", run)[0] == 9_990_000


def test_a_plan_is_pinned_to_its_snapshot(engine):
    def change():
        engine.eval('t=file("t.ctx").open(),t.append([{id:20001,k:1,v:1,s:""}].cursor()),t.delete([{id:1}])')

    assert in_parts(engine, f"={SCAN}.total(sum(id))", scheduler(before=change))[0] == 20000 * 20001 // 2


def test_a_table_that_is_replaced_meanwhile_is_read_here(engine):
    def replace():
        engine.eval(
            'file("t.ctx").create@y(#id,k,v,s).append(to(20000).new(~:id,1:k,~:v,"":s).cursor()).close()'
        )

    result, profile = in_parts(engine, f"={SCAN}.total(sum(v))", scheduler(before=replace))
    assert result == 9_990_000
    assert profile[0]["reason"].endswith("t.ctx was replaced meanwhile")


def test_buckets_combine_apart(engine):
    def combined(plan, pieces):
        buckets = {bucket for bucket, _ in pieces if bucket >= 0}
        assert len(buckets) == 3
        fewer = [
            it for bucket in buckets for it in tasks.combine(plan, [it for it in pieces if it[0] == bucket])
        ]
        assert len(fewer) == 3
        return [piece for piece in pieces if piece[0] < 0] + fewer

    grid = f'={SCAN}.groups("x"/(id%6000);count(1):n,sum(v):v)'
    assert list(in_parts(engine, grid, scheduler(combined))[0]) == list(engine.prepare_grid(grid)())


@pytest.mark.parametrize("ending", ["fetch()", "total(sum(v))"])
@pytest.mark.parametrize(
    "meddle", [lambda it: it[1:], lambda it: it[:-1], lambda it: it + it[-1:], lambda it: it[::-1]]
)
def test_lost_or_doubled_pieces_are_an_error(engine, ending, meddle):
    with pytest.raises(esplanade.Error, match="incomplete, doubled or out of order"):
        in_parts(engine, f"={SCAN}.{ending}", scheduler(lambda _, pieces: meddle(pieces)))


def test_a_part_can_run_twice_but_not_from_other_bytes(engine):
    def check(plan, pieces):
        assert tasks.run_part(plan, 1) == tasks.run_part(plan, 1)
        for wrong, part in [(plan[:-1], 0), (b"", 0), (plan, 3)]:
            with pytest.raises(esplanade.UsageError):
                _native.run_part(wrong, part)
        return pieces

    assert in_parts(engine, f"={SCAN}.total(sum(k*x))", scheduler(check), x=2)[0] == 119_996
