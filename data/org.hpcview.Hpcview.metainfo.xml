<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.hpcview.Hpcview</id>
  <name>hpcview</name>
  <summary>View profiles and traces of parallel programs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>BSD-3-Clause</project_license>
  <developer_name>The hpcview developers</developer_name>
  <description>
    <p>
      Open the output of HPCToolkit, Score-P and Scalasca, OTF2 tracers, TAU, callgrind or perf, and see why the run is
      slow. All views follow one selection of metric, function, ranks and time.
    </p>
    <ul>
      <li>Call trees, flame graphs and source lines with their costs</li>
      <li>Timelines with messages, wait states and the critical path</li>
      <li>Differences and scaling between runs</li>
      <li>Runs that stay on a cluster, through ssh</li>
      <li>The same figures on the command line, in SQL and in Python</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.hpcview.Hpcview.desktop</launchable>
  <provides>
    <binary>hpcview</binary>
  </provides>
  <recommends>
    <control>keyboard</control>
    <control>pointing</control>
  </recommends>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
