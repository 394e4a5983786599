"""IBM HPM. The files here follow the published layout; none was written by the tool."""

from support.texts import check_variants, flat, notes, outline


def hpm_text(task):
    return f""" libhpm (Version 2.4.2) summary - running on POWER3-II

 Total execution time of instrumented code (wall time): 9 seconds

 ########  Resource Usage Statistics  ########
 Maximum resident set size                    : 1234 Kbytes
 #######  End of Resource Statistics  ########

 Instrumented section: 1 - Label: all - of it: 1 - process: {task}
 file: swim.f, lines: 37 <--> 189
  Count: 1
  Wall Clock Time: {8.5 + task} seconds
  Exclusive duration: 0.5 seconds

  PM_CYC (Cycles: processor)                   :      1000
  Utilization rate                             :        {90 + 2 * task}.500 %

 Instrumented section: 2 - Label: calc - process: {task}
 file: swim.f, lines: 50 <--> 60
  Count: 10
  Wall Clock Time: {8 + task} seconds
  Average duration: 0.8
  PM_CYC (Cycles: processor)                   :       900
  Utilization rate                             :        n/a
"""


def test_hpm_sections_counters_and_rates(hpcview, tmp_path):
    check_variants(hpcview, tmp_path, "perfhpm0000.17", hpm_text(0))
    run = tmp_path / "plain"
    (run / "perfhpm0001.18").write_text(hpm_text(1).replace(".5", ",5"))
    assert flat(hpcview, run, "time") == {"all - of it: 1": (18, 1), "calc": (17, 17)}
    assert flat(hpcview, run, "PM_CYC")["calc"] == (1800, 1800) and flat(hpcview, run, "visits")["calc"] == (20, 20)
    assert flat(hpcview, run, "Utilization rate") == {"all - of it: 1": (91.5, 91.5)}
    assert outline(hpcview, run, "top-down", "time", "--ranks", 1) == {"all - of it: 1": 9.5, "calc": 9}
    assert notes(hpcview, run) == {"sections_overlap"}

    (run / "perfhpm0001.19").write_text(hpm_text(1))
    assert "is of the same task as" in hpcview.refusal(run)
    (run / "perfhpm0001.18").write_text(hpm_text(1).replace("900", "x"))
    assert "perfhpm0001.18: line 23: the counter PM_CYC has no number" in hpcview.refusal(run)


def test_a_section_that_comes_again_is_of_the_next_free_thread(hpcview, tmp_path):
    def section(label, thread, count):
        return f"Instrumented section: 1 - Label: {label} - process: 0{thread}\nCount: {count}\n"

    path = tmp_path / "perfhpm0000.1"
    path.write_text(section("a", ", thread: 1", 1) + section("a", "", 2) + section("b", "", 3) + section("a", "", 4)
                    + section("a", ", thread: 3", 5) + section("a", "", 6) + section("b", "", 7))
    rows = hpcview.rows(path, "SELECT c.name, thread, inclusive FROM location_profile JOIN contexts c ON c.id = context_id "
                              "JOIN locations l ON l.id = location_id WHERE depth = 1 ORDER BY inclusive")
    assert [(row["name"], row["thread"]) for row in rows] == list(zip("aabaaab", (1, 0, 0, 2, 3, 4, 1)))


def test_a_section_with_figures_past_the_limit(hpcview, tmp_path):
    (tmp_path / "perfhpm0000.1").write_text(hpm_text(0) + "".join(f"PM_{i} : 1\n" for i in range(1000)))
    assert "more figures than the limit of 1000" in hpcview.refusal(tmp_path / "perfhpm0000.1")
