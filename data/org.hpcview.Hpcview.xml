<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hpcview">
    <comment>hpcview database</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="org.hpcview.Hpcview"/>
    <glob pattern="*.hpcdb"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="HPCV"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-cubex">
    <comment>Cube profile</comment>
    <glob pattern="*.cubex"/>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <glob pattern="*.otf2"/>
  </mime-type>
  <mime-type type="application/x-hpctoolkit-database">
    <comment>HPCToolkit database</comment>
    <magic priority="60">
      <match type="string" offset="0" value="HPCTOOLKITmeta"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-kcachegrind">
    <comment>Callgrind profile</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0" value="# callgrind format"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>Linux perf recording</comment>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
  </mime-type>
</mime-info>
