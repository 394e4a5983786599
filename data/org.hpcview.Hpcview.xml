<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hpcview">
    <comment>hpcview database</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.hpcdb"/>
  </mime-type>
  <mime-type type="application/x-cubex">
    <comment>Cube profile</comment>
    <glob pattern="*.cubex"/>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <glob pattern="*.otf2"/>
  </mime-type>
</mime-info>
