# Save this as .github/workflows/grade.yml in the assignment's template repository.
name: Grade
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # kata ignores dot-directories in a submission, so .kata is not graded.
      - name: Grade
        run: |
          chmod +x .kata/kata
          .kata/kata grade --cases .kata/cases --submission . --format github
