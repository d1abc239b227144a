"""Writers are killed at random while readers run. SPL_STRESS multiplies the rounds."""

import json
import os
import random
import subprocess
import time

from bench.esplanade import PROGRAM

ROUNDS = 25 * int(os.environ.get("SPL_STRESS", "1"))

# After each write, a table's v add up to its property "total", which only rises.
CREATE = """=[file("t.ctx"),file("z.ctx":[0,1,2])].(~.create(#id,v;id%3))
>A1.run(~.append(to(20000).new(~:id,0:v);"total":0))
>file("e.btx").export@b(to(5000).new(0:v)),file("e.txt").export@t(to(5000).new(0:v))
"""
WRITER = """#seed=1
>rand@s(seed)
for\t=[file("t.ctx"),file("z.ctx":[0,1,2])](rand(2)+1)
\t=B2.open()
\t=int(B3.property("total"))+1
\t=rand(8)
\t=B3.find@k(to(300).(rand(20000)+1).id())
\tif B5<3\t>B6.run(v+=1),B3.update(B6;"total":B4+B6.len()-1)
\telse if B5<5\t>B3.append(to(9).new(20000+B4*10+~:id,1:v);"total":B4+8)
\telse if B5==5\t>B2.reset()
\telse if B5==6\t=B2.create@y(#id,v;id%3)
\t\t>C10.append(B3.cursor();"total":B4-1),C10.close()
\telse\t>file("e.btx").export@b(to(5000).new(B4:v)),file("e.txt").export@t(to(5000).new(B4:v))
\t>output(int(file("t.ctx").open().property("total"))/" "/int(file("z.ctx":[0,1,2]).open().property("total")))
"""
# The zones all hold the total, so a sum in between two readings of it must lie between them.
CHECK = """=[file("t.ctx"),file("z.ctx":[0,1,2])].(~.open())
=A1.([int(~.property("total")),~.cursor().total(sum(v)),int(~.property("total"))])
if A2.cor(~(2)<~(1) || ~(2)>~(3))\tend "a table does not match its total: "/json(A2)
=[file("e.btx").import@b(),file("e.txt").import@t()]
if A4.cor(~.len()!=5000 || ~.icount(v)!=1)\tend "an export is torn"
return A2.(~(2))
"""
READER = """for !file("stop").exists()\t>call("check.spl")
"""


def test_a_killed_writer_leaves_whole_files_and_loses_nothing_that_it_reported(spl):
    spl("-", script=CREATE)
    (spl.folder / "check.spl").write_text(CHECK)
    (spl.folder / "reader.spl").write_text(READER)
    reader = subprocess.Popen([PROGRAM, "reader.spl"], cwd=spl.folder, stderr=subprocess.PIPE)
    spl.started.append(reader)
    chance = random.Random(1)
    totals = [0, 0]
    for seed in range(ROUNDS):
        writer = spl.start(WRITER.replace("seed=1", f"seed={seed}"), stderr=subprocess.STDOUT)
        lines = [writer.stdout.readline()]
        time.sleep(chance.random() * 0.04)
        writer.kill()
        lines += writer.communicate()[0].splitlines(keepends=True)
        assert writer.returncode == -9, b"".join(lines)
        reported = [line for line in lines if line.endswith(b"\n")][-1].split()
        before, totals = totals, json.loads(spl("--format=json", "check.spl"))
        assert all(
            now >= max(old, int(told)) for now, old, told in zip(totals, before, reported, strict=True)
        )
    (spl.folder / "stop").touch()
    assert (reader.communicate()[1], reader.returncode) == (b"", 0)
    assert min(totals) > 0
    for name in ["t.ctx", "0.z.ctx", "1.z.ctx", "2.z.ctx"]:
        spl("inspect", "--verify", name)


def test_a_second_writer_waits_and_then_says_why_it_gave_up(spl):
    spl("-", script=CREATE)
    slow = '=file("t.ctx").open().append([{id:30000,v:0}];"total":(output("writing"),sleep(600000),0))'
    first = spl.start(slow, stderr=subprocess.STDOUT)
    assert first.stdout.readline() == b"writing\n"
    second = spl.run("-e", 'file("t.ctx").open().delete([{id:1}])')
    assert "t.ctx is being written by another script" in second.stderr
    assert spl("-e", 'file("t.ctx").open().cursor().skip()').strip() == "20000"


def test_an_append_to_text_that_is_killed_midway_is_not_there(spl):
    path = spl.folder / "a.txt"
    append = '>file("a.txt").export@at({}.new(~:n,fill("x",200):filler))'
    spl("-", script=append.format(2))
    size = path.stat().st_size
    writer = spl.start(append.format(200_000))
    while path.stat().st_size == size and writer.poll() is None:
        pass
    writer.kill()
    writer.wait()
    count = int(spl("-e", 'file("a.txt").import@t().len()'))
    assert count in (2, 200_002)
    spl("-", script=append.format(3))
    assert len(path.read_text().splitlines()) == 1 + count + 3
