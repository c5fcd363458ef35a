<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kata" {{ self::format_counts(students)|safe }}>
{%- for student in students %}
  {%- let id = self::escape_line(student.id) %}
  <testsuite name="{{ id }}" {{ self::format_counts(std::slice::from_ref(student))|safe }}>
    <properties>
      <property name="score" value="{% if let Some(score) = student.score %}{{ score }}{% endif %}"/>
      <property name="max_score" value="{{ student.max_score }}"/>
    </properties>
  {%- for kata in student.katas %}
    {%- let kata_name = self::escape_line(kata.kata) %}
    {%- for case in kata.cases %}
    <testcase classname="{{ id }}.{{ kata_name }}" name="{{ self::escape_line(case.name) }}"
      {%- if case.verdict == Verdict::Pass %}/>
      {%- else %}>
      {%- decl element %}
      {%- if case.verdict == Verdict::Ungraded %}{% let element = "error" %}{% else %}{% let element = "failure" %}{% endif %}
      <{{ element }} type="{{ case.verdict.label().replace(' ', "_") }}" message="{{ case.verdict.label() }}">{{ self::escape_block(&self::format_details(kata, case)) }}</{{ element }}>
    </testcase>
      {%- endif %}
    {%- endfor %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
