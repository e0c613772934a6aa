# Renders a template with Shopify/liquid, and fails at a later call each time.
$LOAD_PATH.unshift("#{ARGV[0]}/lib")
require "liquid"

SOURCE = "{% assign n = items | size %}{% for x in items limit: 2 %}{{ x.name | upcase | append: '!' }}" \
         "{% if x.size > 2 and n == 2 %}{% cycle 'a', 'b' %}{% endif %}{% endfor %}{% case n %}{% when 2 %}two{% endcase %}"
class Stopped < Exception; end

def run(stop)
  calls = 0
  TracePoint.new(:c_call) { |point| raise Stopped if point.path.include?("/liquid/") && (calls += 1) == stop }.enable do
    Liquid::Template.parse(SOURCE).render!("items" => [{ "name" => "a", "size" => 2 }, { "name" => "b", "size" => 3 }])
  end
  calls
rescue Stopped => error
  puts error.full_message(highlight: false), "===="
end

run(-1)
total = run(-1)
(1..40).each { |n| run(n * total / 41) }
