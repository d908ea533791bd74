from sweep.picture.html import trace_page as trace_page
